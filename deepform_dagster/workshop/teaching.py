"""Teaches a trained model new layouts from a few labeled documents of each."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

import numpy as np

from deepform_dagster.extraction.document import field_choices
from deepform_dagster.extraction.filing import Extraction
from deepform_dagster.extraction.taught import Offer, offers_for
from deepform_dagster.models.cells import Sheet, sheet_of
from deepform_dagster.models.layouts import Layout, matching_layout, openings_of, plain_word
from deepform_dagster.models.model import Model
from deepform_dagster.models.sections import find_sections
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD
from deepform_dagster.schema.kinds import KINDS, KINDS_WITH_LINES, main_index
from deepform_dagster.workshop.cue_weights import Answer, fit_weights
from deepform_dagster.workshop.evaluation import extract_example, report_on
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.matching import MIN_SCORE
from deepform_dagster.workshop.layout_groups import (
    FEWEST_DOCUMENTS,
    FEWEST_MARKS,
    alike_groups,
    first_page_openings,
    usual_terms,
)
from deepform_dagster.workshop.recipe import Trained
from deepform_dagster.workshop.targets import key_of, right_values

FOLDS = 3
MOST_DOCUMENTS = 12  # of one layout; more teach no more, and cost time
_OF_A_BUY = ("advertiser", "flight_from", "gross_amount")  # a label with these says it is one


class Specimen:
    """A labeled document, with what the model made of it before it was taught."""

    def __init__(self, example: Example, model: Model) -> None:
        sheets = [sheet_of(page) for page in example.pages]
        found = [each.section for each in find_sections(sheets, model.splitter)]
        label = example.label
        first, last, kind = (label.sections or found)[
            label.main if label.sections else main_index(found)
        ]
        self.example = example
        self.kind = kind if label.sections else None
        self.taken_for = next(each.kind for each in found if each.last_page >= first)
        self.is_split_wrongly = bool(label.sections) and tuple(found) != label.sections
        own = sheets[first - 1 : last]
        if not label.sections and kind == "other" and all(map(label.values.get, _OF_A_BUY)):
            self.kind = kind = _likeliest_buy(own[0], model)
        self.candidates, self.choices, _ = field_choices(own, kind, model.scorer)
        self.pages = [sheet.page for sheet in self.candidates.sheets]
        self.values = {name: v for name, v in label.values.items() if name in FIELDS_OF_KIND[kind]}
        self.mistakes = {
            name
            for name, value in self.values.items()
            if key_of(name, self.choices[name][0].value) != key_of(name, value)
        }

    def form_words(self) -> set[str]:
        """Its words, less those that are printed only as part of a labeled name."""
        is_value = np.zeros(sum(len(page.words) for page in self.example.pages), bool)
        for name, value in self.values.items():
            if value and TYPE_OF_FIELD[name] in ("name", "product", "station"):
                scores = self.example.token_scores(value)
                is_value |= scores >= max(scores.max(initial=0), MIN_SCORE)
        words = ((page, word) for page in self.example.pages for word in page.words)
        return {
            plain_word(word)
            for (page, word), skipped in zip(words, is_value.tolist(), strict=True)
            if not skipped and page in self.pages
        } - {""}


def _likeliest_buy(sheet: Sheet, model: Model) -> str:
    chances = model.splitter.classify([sheet])[1][0]
    return max(KINDS_WITH_LINES, key=lambda kind: chances[KINDS.index(kind)])


def teach(model: Model, examples: list[Example]) -> Trained:
    """Adds these examples' layouts to the model, and scores each example while it is left out."""
    untaught = replace(model, layouts=tuple(each for each in model.layouts if not each.is_taught))
    by_kind: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        label = example.label
        by_kind[label.sections[label.main].kind if label.sections else None].append(example)
    layouts = list(model.layouts)
    held_out: dict[Example, Extraction] = {}
    for group in chain.from_iterable(map(alike_groups, _with_unknown_kinds(by_kind))):
        specimens = [each for e in group if (each := Specimen(e, untaught)).pages]
        layout = learn_layout(untaught, specimens)
        if layout is None:
            continue
        openings = first_page_openings(group[0])
        rivals = [
            each for each in model.layouts if each.is_taught and each.kind in (layout.kind, None)
        ]
        superseded = matching_layout(rivals, openings)
        layouts = [*(each for each in layouts if each is not superseded), layout]
        for fold in range(FOLDS):
            left_out = specimens[fold::FOLDS]
            blind = learn_layout(untaught, [each for each in specimens if each not in left_out])
            reader = replace(untaught, layouts=(blind,) if blind else ())
            held_out |= {each.example: extract_example(each.example, reader) for each in left_out}
    seen = {key for each in held_out for key in (each.label.file_id, each.sha256)}
    taught = replace(
        model,
        layouts=tuple(layouts),
        trained_on=model.trained_on | seen,
        file_count=model.file_count + sum(not each.was_seen_by(model) for each in held_out),
        folder=None,
    )
    report = report_on(
        (each.label, held_out.get(each) or extract_example(each, taught))
        for each in examples
        if not each.was_seen_by(model)
    )
    return Trained(taught, report, {}, {})


def _with_unknown_kinds(by_kind: dict[str | None, list[Example]]) -> list[list[Example]]:
    """Lets a correction that does not give the kind join the documents of any one kind."""
    unknown = by_kind.pop(None, [])
    rest, batches = set(unknown), []
    for known in by_kind.values():
        groups = alike_groups([*known, *(each for each in unknown if each in rest)])
        joined = [each for group in groups if group[0] in known for each in group]
        rest -= set(joined)
        batches.append(joined)
    return [*batches, [each for each in unknown if each in rest]]


def learn_layout(model: Model, specimens: list[Specimen]) -> Layout | None:
    """None if there are too few to learn from, or the model has nothing to learn of them."""
    specimens = sorted(specimens, key=lambda each: not each.mistakes)[:MOST_DOCUMENTS]
    if len(specimens) < FEWEST_DOCUMENTS:
        return None
    openings = [openings_of(each.pages[0]) for each in specimens]
    marks = usual_terms(openings)
    fields = {name for each in specimens for name in each.values}
    kind = next((each.kind for each in specimens if each.kind), None)
    if matching_layout(model.layouts, openings[0]):
        # The model's parts know this layout, so only a repeated mistake is worth teaching.
        mistakes = Counter(name for each in specimens for name in each.mistakes)
        fields = {name for name, count in mistakes.items() if count >= FEWEST_DOCUMENTS}
        kind = kind if sum(e.is_split_wrongly for e in specimens) >= FEWEST_DOCUMENTS else None
    if len(marks) < FEWEST_MARKS or not (fields or kind):
        return None
    fixed_words = usual_terms([each.form_words() for each in specimens])
    answers: dict[str, list[Answer]] = defaultdict(list)
    for each in specimens:
        wanted = fields & each.values.keys()
        offers = offers_for(wanted, frozenset(fixed_words), each.candidates, each.choices)
        for name in wanted:
            answers[name] += _answer(each.example, name, offers[name])
    later = [set().union(*map(openings_of, each.pages[1:])) for each in specimens if each.pages[1:]]
    return Layout(
        marks,
        usual_terms(later),
        fixed_words,
        kind,
        sorted({each.taken_for for each in specimens}),
        {name: weights for name in sorted(answers) if (weights := fit_weights(answers[name]))},
    )


def _answer(example: Example, name: str, offers: list[Offer]) -> list[Answer]:
    """Empty where the labeled value is not among the offers, since that teaches nothing."""
    spans = [offer.span for offer in offers]
    rights = right_values(example, name, [s.value for s in spans], lambda i: spans[i][1:])
    return [] if rights is None else [Answer(offers, rights.tolist())]
