"""Reading one document: its fields, the evidence for each, and its line items."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import cast

from deepform_dagster.extraction.arithmetic import checked_sums
from deepform_dagster.extraction.choices import Choice, choose
from deepform_dagster.extraction.confidence import Signals, signals_of
from deepform_dagster.extraction.evidence import Finding, finding_of
from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.extraction.line_items.schedule import Schedule
from deepform_dagster.extraction.second_looks import SecondLook, look_again
from deepform_dagster.extraction.taught import taught_findings
from deepform_dagster.models.candidates import Candidates, find_candidates
from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Scorer
from deepform_dagster.models.layouts import layout_key
from deepform_dagster.models.model import Model
from deepform_dagster.models.page_features import page_numbering
from deepform_dagster.models.sections import FoundSection
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.kinds import KINDS_WITH_LINES, main_index
from deepform_dagster.schema.table import Row


@dataclass(frozen=True)
class Document:
    found: FoundSection
    pages: list[Page]
    findings: dict[str, Finding]
    signals: dict[str, Signals]
    line_items: list[Row]
    has_all_lines: bool  # false for a printout of only the lines that changed
    has_missing_pages: bool
    layout: str | None


def main_of(documents: list[Document]) -> Document:
    return documents[main_index([document.found.section for document in documents])]


def field_choices(
    sheets: list[Sheet], kind: str, scorer: Scorer
) -> tuple[Candidates, dict[str, list[Choice]], Schedule]:
    """Gives what the scorer makes of each field, in the light of the schedule's totals."""
    candidates = find_candidates(sheets, kind)
    schedule = read_schedule([sheet.page for sheet in sheets] if kind in KINDS_WITH_LINES else [])
    return candidates, choose(candidates, scorer.score(candidates), schedule.totals), schedule


def read_document(
    sheets: list[Sheet], found: FoundSection, model: Model, second_look: SecondLook | None
) -> Document:
    is_buy = found.section.kind in KINDS_WITH_LINES
    pages = [sheet.page for sheet in sheets]
    candidates, choices, schedule = field_choices(sheets, found.section.kind, model.scorer)
    findings = {field: finding_of(options[0], candidates) for field, options in choices.items()}
    findings |= taught_findings(model.layouts, candidates, choices)
    findings |= checked_sums(findings, schedule.totals, candidates)
    if second_look and is_buy:
        findings |= look_again(findings, candidates, schedule.totals, second_look)
    line_items = schedule.rows(
        cast(Decimal | None, findings["gross_amount"].value),
        cast(date | None, findings["flight_from"].value),
        cast(date | None, findings["flight_to"].value),
    )
    findings["station"] = _stations_of_lines(findings["station"], line_items)
    signals = signals_of(findings, pages[0].is_scan)
    is_cut, layout = _has_missing_pages(sheets), layout_key(sheets[0])
    return Document(
        found, pages, findings, signals, line_items, not schedule.is_partial, is_cut, layout
    )


def _stations_of_lines(station: Finding, line_items: list[Row]) -> Finding:
    """Gives all the stations that the lines name, where the header names only some of them."""
    named = list(dict.fromkeys(item["station"] for item in line_items if item.get("station")))
    calls = {each.partition("-")[0] for each in named}
    chosen = {each.partition("-")[0] for each in str(station.value).split("+") if station.value}
    return station._replace(value="+".join(named)) if len(calls) > 1 and chosen < calls else station


def _has_missing_pages(sheets: list[Sheet]) -> bool:
    """Goes by the smallest page count, since OCR can add a digit to one of them."""
    counts = [count for number, count in map(page_numbering, sheets) if 0 < number <= count]
    return min(counts, default=0) > len(sheets)
