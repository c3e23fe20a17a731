"""Lays the record over the model's documents and line items."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.extraction.arithmetic import lines_add_up
from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.pipeline.corrections.record import rows_where, table
from deepform_dagster.pipeline.corrections.reviews import SCHEDULE_FIELDS, Review, reviews_in
from deepform_dagster.pipeline.extraction import load_extractions
from deepform_dagster.pipeline.reading import iter_pages
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.corrections import REVIEWED_DOCUMENTS
from deepform_dagster.schema.kinds import KINDS_WITH_LINES
from deepform_dagster.schema.table import Row


class ReviewedFile(NamedTuple):
    sha256: str
    review: Review
    basis: list[Row]  # the model's documents, in the split that is in force
    documents: list[Row]  # the same, corrected


def bases(lake: Lake) -> ShardedTable:
    return lake.table(REVIEWED_DOCUMENTS, sort_by="basis_id")


def load_files(lake: Lake, record: pa.Table, sha256s: Collection[str]) -> dict[str, ReviewedFile]:
    """Loads the files that have been extracted, by hash, whether or not they were reviewed."""
    extracted = _grouped(load_extractions(lake, list(sha256s))[0].to_pylist(), "sha256")
    return _reviewed(lake, reviews_in(rows_where(record, "sha256", sha256s)), extracted)


def apply(lake: Lake, documents: pa.Table) -> tuple[pa.Table, dict[str, list[Row]]]:
    """The documents with `corrected_fields`, and by hash, the line items that changed with them.

    Documents come and go in the order of `file_id`.
    """
    documents = documents.append_column("corrected_fields", pa.nulls(len(documents), pa.string()))
    reviews = reviews_in(table(lake).read())
    touched = rows_where(rows_where(documents, "sha256", reviews), "status", ["ok"])
    extracted = _grouped(touched.to_pylist(), "file_id")
    files = _reviewed(lake, reviews, extracted)
    stale = _grouped(
        (row for file in files.values() for row in file.documents if row["lines_add_up"] is None),
        "sha256",
    )
    items: dict[str, list[Row]] = {}
    for sha256, pages in iter_pages(lake, list(stale)):
        for file_id in {row["file_id"] for row in stale[sha256]}:
            items[sha256] = [
                item | {"first_page": row["first_page"]}
                for row in files[file_id].documents
                for item in reread_lines(row, pages)
            ]
    rows = {file_id: file.documents for file_id, file in files.items()}
    return _replaced(documents, rows), items


def reread_lines(document: Row, pages: list[Page]) -> list[Row]:
    """The line items that go with the document's values. Sets its `lines_add_up`."""
    own = pages[document["first_page"] - 1 : document["last_page"]]
    schedule = read_schedule(own if document["kind"] in KINDS_WITH_LINES else [])
    items = schedule.rows(*(document[name] for name in SCHEDULE_FIELDS))
    document["lines_add_up"] = lines_add_up(items, document["gross_amount"])
    return items


def _reviewed(
    lake: Lake, reviews: dict[str, Review], extracted: dict[str, list[Row]]
) -> dict[str, ReviewedFile]:
    own = {key: reviews.get(rows[0]["sha256"], Review()) for key, rows in extracted.items()}
    basis_ids = {key: own[key].basis_id(rows) for key, rows in extracted.items()}
    wanted = {"basis_id": list(filter(None, basis_ids.values()))}
    stored = _grouped(bases(lake).read(wanted).to_pylist(), "basis_id")
    files = {}
    for key, rows in extracted.items():
        origin = {name: rows[0][name] for name in ("file_id", "source", "sha256")}
        if basis_id := basis_ids[key]:
            rows = [row | origin | {"lines_add_up": None} for row in stored[basis_id]]
        corrected = [own[key].corrected(row) for row in rows]
        files[key] = ReviewedFile(origin["sha256"], own[key], rows, corrected)
    return files


def _grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _replaced(rows: pa.Table, by_file: dict[str, list[Row]]) -> pa.Table:
    if not by_file:
        return rows
    kept = rows.filter(pc.invert(pc.is_in(rows["file_id"], pa.array(list(by_file)))))
    new = pa.Table.from_pylist([row for each in by_file.values() for row in each], rows.schema)
    return pa.concat_tables([kept, new]).sort_by("file_id")
