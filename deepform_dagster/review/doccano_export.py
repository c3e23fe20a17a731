"""Writes documents as doccano's sequence-labeling rows, with our predictions as spans."""

import json
from collections import defaultdict
from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.ledger.arrow import numbered
from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.reading import iter_pages
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.review.lessons import AT_STAKE, rank_lessons
from deepform_dagster.review.wording import as_typed
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value, find_dates
from deepform_dagster.workshop.labels.doccano import Span


def export_records(lake: Lake, only_review: bool, limit: int | None) -> Iterator[Row]:
    """Yields doccano's rows. A limit takes the documents from the top of the review queue."""
    documents = current(lake).documents
    documents = documents.filter(pc.equal(documents["status"], "ok"))
    order = _queue_order(documents, corrections.table(lake).read())
    if only_review:
        order = order.filter(documents["needs_review"].take(order))
    documents = documents.take(order[:limit]).combine_chunks()
    positions = defaultdict(list)
    for position, sha256 in enumerate(documents["sha256"].to_pylist()):
        positions[sha256].append(position)
    for sha256, pages in iter_pages(lake, list(positions)):
        rows = [documents.slice(position, 1).to_pylist()[0] for position in positions[sha256]]
        for row in {row["first_page"]: row for row in rows}.values():  # once, if filed twice
            yield _record(row, pages[row["first_page"] - 1 : row["last_page"]])


def _queue_order(documents: pa.Table, record: pa.Table) -> pa.ChunkedArray:
    names = ["sha256", "first_page", "layout", "needs_review", "gross_amount", "net_amount"]
    with duckdb.connect() as database:
        database.register("given", numbered(documents.select(names)))
        database.execute(f"CREATE VIEW documents AS SELECT *, {AT_STAKE} FROM given")
        rank_lessons(database, record)
        return database.sql(
            """SELECT row FROM documents LEFT JOIN lessons USING (sha256, first_page)
            ORDER BY needs_review DESC, peers DESC, at_stake DESC, row"""
        ).to_arrow_table()["row"]


def _record(document: Row, pages: list[Page]) -> Row:
    lines: list[str] = []
    spans: list[Span] = []
    start = 0
    for page in pages:
        boxes = {
            name: Box.parse(document[f"{name}_box"])
            for name in FIELDS
            if document[f"{name}_page"] == page.number
        }
        for row in [*page.rows, []]:
            spans += _spans_in_row(page, row, boxes, start)
            lines.append(" ".join(page.words[index] for index in row))
            start += len(lines[-1]) + 1
    text = "\n".join(lines).rstrip()
    spans = _without_overlaps([_narrowed(span, text, document[span.label]) for span in spans])
    # What was marked, and for what value, is how the import tells which spans a person changed.
    exported = {
        name: [marked, as_typed(document[name])]
        for name, marked in marked_texts(text, spans).items()
    }
    meta = {name: document[name] for name in ("file_id", "sha256", "first_page", "last_page")}
    return {"text": text, "label": spans, "meta": meta | {"exported": json.dumps(exported)}}


def _spans_in_row(page: Page, row: list[int], boxes: dict[str, Box], start: int) -> list[Span]:
    found: dict[str, Span] = {}
    for index in row:
        x0, y0, x1, y1 = page.boxes[index].tolist()
        end = start + len(page.words[index])
        for name, box in boxes.items():
            if box.x0 <= (x0 + x1) / 2 <= box.x1 and box.y0 <= (y0 + y1) / 2 <= box.y1:
                found[name] = Span(found[name].start if name in found else start, end, name)
        start = end + 1
    return list(found.values())


def _narrowed(span: Span, text: str, value: Value) -> Span:
    """Narrows a span to its value, where the words hold more: `WTLV-TV`, or a whole flight."""
    covered = text[span.start : span.end]
    places = [(start, end) for day, start, end in find_dates(covered) if day == value]
    if isinstance(value, str) and value in covered:
        places = [(covered.index(value), covered.index(value) + len(value))]
    start, end = places[-span.label.endswith("_to")] if places else (0, len(covered))
    return Span(span.start + start, span.start + end, span.label)


def _without_overlaps(spans: list[Span]) -> list[Span]:
    """Keeps the earlier field of two spans that overlap, which doccano refuses by default."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: FIELDS.index(span.label)):
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return sorted(kept)


def marked_texts(text: str, spans: list[Span]) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for start, end, name in spans:
        texts[name].append(text[start:end])
    return texts
