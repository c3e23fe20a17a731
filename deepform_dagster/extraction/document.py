"""Reading one document: its fields, the evidence for each, and its line items."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple, cast

from deepform_dagster.extraction.choices import Choice, choose, is_usual_net
from deepform_dagster.extraction.confidence import Signals, signals_of
from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.models.candidates import Candidates, find_candidates
from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Scorer
from deepform_dagster.models.page_features import page_numbering
from deepform_dagster.models.sections import FoundSection
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value

SecondLook = Callable[[Page, Box], str]

KINDS_WITH_LINES = ("contract", "rep_order", "invoice", "credit_memo")


class Reading(NamedTuple):
    value: Value | None
    confidence: float
    page: int | None
    box: Box | None


@dataclass(frozen=True)
class Document:
    found: FoundSection
    pages: list[Page]
    readings: dict[str, Reading]  # with the scorer's own confidence
    signals: dict[str, Signals]
    line_items: list[Row]
    lines_add_up: bool
    has_missing_pages: bool


def read_document(
    sheets: list[Sheet], found: FoundSection, scorer: Scorer, second_look: SecondLook | None
) -> Document:
    kind = found.section.kind
    pages = [sheet.page for sheet in sheets]
    candidates = find_candidates(sheets, kind)
    schedule = read_schedule(pages if kind in KINDS_WITH_LINES else [])
    choices = choose(candidates, scorer.score(candidates), schedule.totals)
    values = {field: options[0].value for field, options in choices.items()}
    gross = cast(Decimal | None, values["gross_amount"])
    net = cast(Decimal | None, values["net_amount"])
    flight = (cast(date | None, values[field]) for field in ("flight_from", "flight_to"))
    line_items = schedule.rows(gross, *flight)
    lines_add_up = gross is not None and sum(row["amount"] for row in line_items) == gross
    is_net_usual = bool(gross and net and is_usual_net(gross, net))
    confirmed = {"gross_amount": is_net_usual or lines_add_up, "net_amount": is_net_usual}
    return Document(
        found,
        pages,
        {field: reading_of(options[0], candidates) for field, options in choices.items()},
        {
            field: signals_of(field, choices, candidates, confirmed.get(field, False))
            for field in choices
        },
        line_items,
        lines_add_up,
        _has_missing_pages(sheets),
    )


def reading_of(choice: Choice, candidates: Candidates) -> Reading:
    if not choice.copies:
        return Reading(None, choice.chance, None, None)
    sheet, words = candidates.words_of(choice.copies[0])
    return Reading(choice.value, choice.chance, sheet.page.number, sheet.page.box_around(words))


def _has_missing_pages(sheets: list[Sheet]) -> bool:
    """The smallest count stands, since OCR can add a digit to one of them."""
    counts = [count for number, count in map(page_numbering, sheets) if 0 < number <= count]
    return min(counts, default=0) > len(sheets)
