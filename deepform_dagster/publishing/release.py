"""Writes one election year's release into a folder."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.publishing.datapackage import describe_package
from deepform_dagster.publishing.dictionary import data_dictionary
from deepform_dagster.publishing.report import write_report
from deepform_dagster.publishing.summary import Coverage, coverage_of
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.ledger import RELEASED_TABLES, SPOTS
from deepform_dagster.tables import replacing, write_table
from deepform_dagster.tables.workbook import write_workbook

Parts = Callable[[], Iterable[pa.Table]]
"""Rows too many for memory. Each call goes through them again."""

BATCH_ROWS = 20_000
WORKBOOK = "dataset.xlsx"
_IN_WORKBOOK = ("spending", "buys", "sponsors", "stations")


def write_release(
    ledger: Ledger, line_items: Parts, year: str, folder: Path, released_on: date | None = None
) -> Coverage:
    """Writes a year's ledger, and the line items of its `files_with_lines`, into a new folder."""
    released_on = released_on or date.today()
    streamed = {LINE_ITEMS.name: ledger.own_lines, SPOTS.name: ledger.spots}
    # Arrow and DuckDB let go of the interpreter, so a second core writes the CSV files meanwhile.
    second_core, copies = ThreadPoolExecutor(1), []
    try:
        for table in RELEASED_TABLES:
            pick = streamed.get(table.name)
            parts = map(pick, line_items()) if pick else [ledger.tables[table.name]]
            path = folder / f"{table.name}.parquet"
            write_table(pa.RecordBatchReader.from_batches(table.arrow, _even_batches(parts)), path)
            copies.append(second_core.submit(_copy_to_csv, path))
        (folder / "data-dictionary.md").write_text(data_dictionary(), "utf-8")
        with replacing(folder / WORKBOOK) as file:
            write_workbook({name: ledger.tables[name] for name in _IN_WORKBOOK}, file)
        write_report(folder, ledger, year, released_on)
        for copy in copies:
            copy.result()
    finally:
        second_core.shutdown(cancel_futures=True)
    package = describe_package(folder, ledger, year, released_on)
    (folder / "datapackage.json").write_text(json.dumps(package, indent=2) + "\n", "utf-8")
    return coverage_of(ledger)


def _copy_to_csv(path: Path) -> None:
    with parquet.ParquetFile(path) as file:
        rows = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches(BATCH_ROWS))
        write_table(rows, path.with_suffix(".csv"))


def content_hash(ledger: Ledger, line_items: Parts) -> str:
    """Tells whether a release would differ from an earlier one, for far less than writing it."""
    digest = hashlib.sha256(repr(coverage_of(ledger)).encode())
    for parts in (line_items(), *([table] for table in ledger.tables.values())):
        for batch in _even_batches(parts):
            digest.update(batch.serialize())
    return digest.hexdigest()


def _even_batches(parts: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    """Cuts the rows into batches of one size, so that the same rows give the same bytes."""
    left: list[pa.Table] = []
    for part in parts:
        rows = pa.concat_tables([*left, part])
        while len(rows) >= BATCH_ROWS:
            yield from rows[:BATCH_ROWS].combine_chunks().to_batches()
            rows = rows[BATCH_ROWS:]
        left = [rows] if len(rows) else []
    for rows in left:
        yield from rows.combine_chunks().to_batches()
