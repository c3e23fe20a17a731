"""A file's pages to its rows of `documents` and `line_items`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from deepform_dagster.extraction.arithmetic import lines_add_up
from deepform_dagster.extraction.choices import choose
from deepform_dagster.extraction.confidence import confidence
from deepform_dagster.extraction.document import Document, main_of, read_document
from deepform_dagster.extraction.doubts import doubts_about
from deepform_dagster.extraction.evidence import Finding, finding_of
from deepform_dagster.extraction.second_looks import SecondLook
from deepform_dagster.extraction.station_clues import station_clues
from deepform_dagster.extraction.taught import TaughtSplitter, taught_layout
from deepform_dagster.models.candidates import find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.lexicon import speaks_of_air_time
from deepform_dagster.models.model import Model
from deepform_dagster.models.sections import FoundSection, find_sections
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.doubts import Doubt, doubt_columns
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.kinds import KINDS_WITH_LINES, Section
from deepform_dagster.schema.table import Row

EXTRACTOR_VERSION = "3"  # raise it when the same pages and model would give other rows


class Extraction(NamedTuple):
    """Rows with every column but the file's own: `file_id`, `source` and `sha256`."""

    documents: list[Row]
    line_items: list[Row]


def extract_filing(
    pages: list[Page],
    model: Model,
    second_look: SecondLook | None = None,
    sections: list[Section] | None = None,
) -> Extraction:
    """`sections` overrides the model's own split."""
    documents = read_documents(pages, model, second_look, sections)
    return as_rows(documents, model.calibration, model.version)


def read_documents(
    pages: list[Page],
    model: Model,
    second_look: SecondLook | None = None,
    sections: list[Section] | None = None,
) -> list[Document]:
    sheets = [sheet_of(page) for page in pages]

    def read(found: FoundSection) -> Document:
        first, last, _ = found.section
        return read_document(sheets[first - 1 : last], found, model, second_look)

    if sections:
        return [read(FoundSection(section, 1.0, 1.0)) for section in sections]
    documents: list[Document] = []
    for document in map(read, find_sections(sheets, TaughtSplitter(model.splitter, model.layouts))):
        if documents and _is_stub_of(documents[-1], document):
            section = document.found.section._replace(first_page=documents.pop().found.section[0])
            document = read(document.found._replace(section=section))
        documents.append(document)
    return [
        _as_other(document) if _buys_nothing(document, model) else document
        for document in documents
    ]


def _is_stub_of(first: Document, second: Document) -> bool:
    """Tells a remittance page, which has the next invoice's number but none of its lines."""
    number, other = (each.findings["invoice_num"].value for each in (first, second))
    has_only_sums = len(first.pages) == 1 and not first.line_items and bool(second.line_items)
    is_same_kind = first.found.section.kind == second.found.section.kind
    return has_only_sums and is_same_kind and number is not None and number == other


def _buys_nothing(document: Document, model: Model) -> bool:
    """Tells a paper that only looks like a buy.

    A cover sheet speaks of orders but has no number, dates or total. A plumber's invoice has all of
    those, but says nothing of air time.
    """
    kind = document.found.section.kind
    if kind not in KINDS_WITH_LINES or taught_layout(model.layouts, kind, document.pages[0]):
        return False
    values = (document.findings[field].value for field in FIVE_FIELDS if field != "advertiser")
    is_empty = not document.line_items and all(value is None for value in values)
    return is_empty or not speaks_of_air_time(
        word for page in document.pages for word in page.words
    )


def _as_other(document: Document) -> Document:
    section = document.found.section._replace(kind="other")
    found = document.found._replace(section=section, kind_confidence=0.5)
    return replace(document, found=found, line_items=[])


def as_rows(
    documents: list[Document], calibration: Mapping[str, float], model_version: str
) -> Extraction:
    main = main_of(documents)
    return Extraction(
        [
            _document_row(document, calibration)
            | {"is_main": document is main, "model_version": model_version}
            for document in documents
        ],
        [
            {"first_page": document.found.section.first_page} | item
            for document in documents
            for item in document.line_items
        ],
    )


def error_row(cause: str) -> Row:
    row = {"is_main": True, "status": "error", "error": cause}
    return row | doubt_columns([Doubt("unreadable_file")])


def alternatives(pages: list[Page], model: Model, kind: str) -> dict[str, list[Finding]]:
    """Gives the likeliest printed values for each field of one document."""
    found = find_candidates([sheet_of(page) for page in pages], kind)
    return {
        field: [finding_of(choice, found) for choice in choices if choice.copies]
        for field, choices in choose(found, model.scorer.score(found), ()).items()
    }


def _document_row(document: Document, calibration: Mapping[str, float]) -> Row:
    gross = document.findings["gross_amount"].value
    row: Row = document.found.section._asdict() | {
        "kind_confidence": round(document.found.kind_confidence, 4),
        "lines_add_up": lines_add_up(document.line_items, gross),
        "has_missing_pages": document.has_missing_pages,
        "layout": document.layout,
        "is_scanned": document.pages[0].is_scan,
        "status": "ok",
    }
    for field, finding in document.findings.items():
        row[field] = finding.value
        row[f"{field}_confidence"] = round(confidence(document.signals[field], calibration), 4)
        row[f"{field}_page"] = finding.page
        row[f"{field}_box"] = finding.box and str(finding.box)
    row["station_clues"] = station_clues(document.pages[0], row["station"])
    return row | doubt_columns(doubts_about(document, row))
