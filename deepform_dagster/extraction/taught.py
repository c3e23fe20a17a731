"""Applies what a model was taught about a layout to its split and its fields."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from deepform_dagster.extraction.choices import Choice
from deepform_dagster.extraction.evidence import Finding, finding_at
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Floats, Splitter
from deepform_dagster.models.layout_spans import USUAL_WEIGHTS, LaidOutPage, WordRun
from deepform_dagster.models.layouts import Layout, matching_layout, openings_of
from deepform_dagster.models.page_features import PageView, page_numbering, view_of
from deepform_dagster.models.value_features import is_usual_net
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD
from deepform_dagster.schema.kinds import BILLS, KINDS, KINDS_WITH_LINES
from deepform_dagster.values import Value, comparable

END_PAGES = 3  # headers and totals are within this many pages of a document's ends
LEAST_CHANCE = 0.001  # that the scorer is taken to give any value
TRUST = "scorer"  # the weight of its opinion
SURE = 0.995
SURE_OF_KIND = 0.9
FEWEST_OPENING_MARKS = 4


class Offer(NamedTuple):
    """A span as an answer for one field."""

    span: WordRun
    place: list[str]
    extent: list[str]
    chance: float  # its share of the scorer's chance for its value
    opinion: float  # the same as log odds against "not printed", within bounds


@dataclass(frozen=True)
class TaughtSplitter:
    """A splitter, overruled on the pages of taught layouts."""

    splitter: Splitter
    layouts: Sequence[Layout]

    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        starts, kinds = self.splitter.classify(sheets)
        layouts = [layout for layout in self.layouts if layout.kind]
        current = None
        for index, sheet in enumerate(sheets if layouts else []):
            openings = openings_of(sheet.page)
            layout = matching_layout(layouts, openings)
            starts_anew = _starts_anew(sheet, openings, layout, current)
            if layout and index and not starts_anew:
                # Some systems number their pages through a run of invoices, and some not at all.
                before, page = view_of(sheets[index - 1]), view_of(sheet)
                if page.captioned_identifiers - before.identifiers:
                    is_sure = not sheet.page.is_ocr and _is_renumbered(before, page)
                    starts_anew = True if is_sure else None
            if starts_anew is not None:
                starts[index] = SURE if starts_anew else 1 - SURE
            if starts[index] > 0.5:
                current = layout if layout and _may_be(layout, kinds[index]) else None
            if current and current.kind:
                kinds[index] *= 1 - SURE
                kinds[index, KINDS.index(current.kind)] += SURE
        return starts, kinds


def _starts_anew(
    sheet: Sheet, openings: frozenset[str], layout: Layout | None, current: Layout | None
) -> bool | None:
    """Whether a page of `layout` starts a document after one of `current`. None if unclear."""
    number, _ = page_numbering(sheet)
    if layout is None:
        known = openings.intersection([*current.marks, *current.later_marks]) if current else ()
        return False if 2 * len(known) > len(openings) and number != 1 else None
    if number:
        return number == 1
    if layout is not current:
        return True
    only_first = set(layout.marks).difference(layout.later_marks)
    is_telling = layout.later_marks and len(only_first) >= FEWEST_OPENING_MARKS
    return False if is_telling and 2 * len(only_first & openings) < len(only_first) else None


def _is_renumbered(before: PageView, page: PageView) -> bool:
    """Tells whether one caption has another order or invoice number than on the page before."""
    gone = before.captioned_identifiers - page.identifiers
    new = page.captioned_identifiers - before.identifiers
    return any(page.captioned.get(key) in new for key, v in before.captioned.items() if v in gone)


def _may_be(layout: Layout, chances: Floats) -> bool:
    """One system's order, invoice and credit memo look alike, and the splitter tells them apart."""
    kind = KINDS[chances.argmax()]
    if kind in (layout.kind, *layout.taken_for) or chances.max() < SURE_OF_KIND:
        return True
    return kind not in KINDS_WITH_LINES or not {kind, layout.kind} & set(BILLS)


def taught_layout(layouts: Sequence[Layout], kind: str, first_page: Page) -> Layout | None:
    fitting = [layout for layout in layouts if kind in (layout.kind, *layout.taken_for)]
    return matching_layout(fitting, openings_of(first_page)) if fitting else None


def taught_findings(
    layouts: Sequence[Layout], found: Candidates, choices: dict[str, list[Choice]]
) -> dict[str, Finding]:
    """The findings for those fields that were taught for this document's layout."""
    layout = taught_layout(layouts, found.kind, found.sheets[0].page) if found.sheets else None
    if layout is None:
        return {}
    fields = layout.weights.keys() & FIELDS_OF_KIND[found.kind]
    offers = offers_for(fields, frozenset(layout.fixed_words), found, choices)
    findings = {field: _likeliest(offers[field], layout.weights[field]) for field in fields}
    # In a direct buy the advertiser often stands where an agency would.
    sponsor = comparable((findings.get("advertiser") or choices["advertiser"][0]).value)
    if "agency" in findings and sponsor:
        offered = offers["agency"]
        own = {o.span.start for o in offered if comparable(o.span.value) == sponsor}
        others = [offer for offer in offered if offer.span.start not in own]
        findings["agency"] = _likeliest(others, layout.weights["agency"])
    return findings


def offers_for(
    fields: Collection[str],
    fixed_words: frozenset[str],
    found: Candidates,
    choices: dict[str, list[Choice]],
) -> dict[str, list[Offer]]:
    """Every span of each field's type, with the scorer's own choices among them."""
    last = len(found.sheets) - 1
    pages = {
        sheet.page: LaidOutPage(sheet.page, fixed_words, (index == 0, index == last))
        for index, sheet in enumerate(found.sheets)
        if min(index, last - index) < END_PAGES
    }
    spans = {
        value_type: [span for page in pages.values() for span in page.spans(value_type)]
        for value_type in {TYPE_OF_FIELD[field] for field in fields}
    }
    values = (each.mention.value for each in found.by_type.get("amount", ()))
    amounts = {value for value in values if isinstance(value, Decimal)}
    offers: dict[str, list[Offer]] = {}
    for field in fields:
        chances = defaultdict(float, {comparable(c.value): c.chance for c in choices[field]})
        chosen = [
            WordRun(choice.value, sheet.page, tuple(words))
            for choice in choices[field]
            for sheet, words in map(found.words_of, choice.copies)
            if choice.value is not None and sheet.page in pages
        ]
        offered = list(dict.fromkeys([*chosen, *spans[TYPE_OF_FIELD[field]]]))
        copies = Counter([comparable(span.value) for span in offered])
        offers[field] = []
        for span in offered:
            page, key = pages[span.page], comparable(span.value)
            chance = chances[key] / copies[key]
            opinion = math.log((chance + LEAST_CHANCE) / (chances[""] + LEAST_CHANCE))
            place = page.place_cues(span) + _sum_cues(span.value, amounts)
            extent = page.extent_cues(span, TYPE_OF_FIELD[field])
            offers[field].append(Offer(span, place, extent, chance, opinion))
    return offers


def _sum_cues(value: Value, amounts: set[Decimal]) -> list[str]:
    """Says how an amount stands to the others, which holds wherever a long schedule pushes it."""
    if not isinstance(value, Decimal) or value not in amounts:
        return []
    cues = [f"is under {min(sum(abs(each) > abs(value) for each in amounts), 3)} amounts"]
    cues += ["has its net"] * any(is_usual_net(value, each) for each in amounts)
    return cues * 3  # as many times as a caption counts


def _likeliest(offers: list[Offer], weights: dict[str, float]) -> Finding:
    weights = USUAL_WEIGHTS | weights
    scores = [
        weights[TRUST] * offer.opinion
        + sum([weights.get(cue, 0.0) for cue in offer.place + offer.extent])
        for offer in offers
    ]
    odds = np.exp(np.minimum(scores, 50))
    by_value: dict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-odds, kind="stable").tolist():
        by_value[comparable(offers[index].span.value)].append(index)
    best = max(by_value.values(), key=lambda copies: odds[copies].sum(), default=[])
    total = 1 + float(odds.sum())
    if odds[best].sum() < 1:
        return Finding(None, 1 / total)
    copies = [offers[index].span for index in best]
    places = [(span.page, list(span.words)) for span in copies]
    return finding_at(copies[0].value, float(odds[best].sum()) / total, places)
