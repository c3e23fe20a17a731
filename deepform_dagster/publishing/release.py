"""Writes one election year's release into a folder. The lake then makes it appear at once."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import Path

import pyarrow as pa

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.publishing.datapackage import describe_package
from deepform_dagster.publishing.dictionary import data_dictionary
from deepform_dagster.publishing.report import render_report
from deepform_dagster.publishing.summary import Coverage, coverage_of, model_versions
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster.tables import write_table

Parts = Callable[[], Iterable[pa.Table]]
"""Rows too many for memory. Each call goes through them again."""

BATCH_ROWS = 20_000


def write_release(ledger: Ledger, line_items: Parts, year: str, folder: Path) -> Coverage:
    """The ledger and the line items are that year's. The folder must be empty or absent."""
    coverage, models = coverage_of(ledger), model_versions(ledger)
    for table in RELEASED_TABLES:
        for extension in ("csv", "parquet"):
            parts = line_items() if table is LINE_ITEMS else [getattr(ledger, table.name)]
            rows = pa.RecordBatchReader.from_batches(table.arrow, _even_batches(parts))
            write_table(rows, folder / f"{table.name}.{extension}")
    (folder / "data-dictionary.md").write_text(data_dictionary(), "utf-8")
    (folder / "report.html").write_text(render_report(ledger, year, coverage, models), "utf-8")
    package = describe_package(folder, year, coverage, models)
    (folder / "datapackage.json").write_text(json.dumps(package, indent=2) + "\n", "utf-8")
    return coverage


def content_hash(ledger: Ledger, line_items: Parts) -> str:
    """Tells whether a release would differ from an earlier one, for far less than writing it."""
    digest = hashlib.sha256()
    for parts in (line_items(), *([getattr(ledger, field.name)] for field in fields(ledger))):
        for batch in _even_batches(parts):
            digest.update(batch.serialize())
    return digest.hexdigest()


def _even_batches(parts: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    """So that the same rows give the same bytes, however they were cut."""
    left: list[pa.Table] = []
    for part in parts:
        rows = pa.concat_tables([*left, part])
        while len(rows) >= BATCH_ROWS:
            yield from rows[:BATCH_ROWS].combine_chunks().to_batches()
            rows = rows[BATCH_ROWS:]
        left = [rows] if len(rows) else []
    for rows in left:
        yield from rows.combine_chunks().to_batches()
