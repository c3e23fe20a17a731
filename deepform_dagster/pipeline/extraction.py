"""Extracts documents and line items from stored tokens, so a new model repeats no OCR."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.extraction.filing import EXTRACTOR_VERSION, extract_filing
from deepform_dagster.lake.lake import Lake
from deepform_dagster.ledger.arrow import query
from deepform_dagster.models.model import load_model, stored_version
from deepform_dagster.pipeline import reading
from deepform_dagster.pipeline.copies import map_copies
from deepform_dagster.pipeline.stage import (
    Progress,
    Stage,
    StageCounts,
    Task,
    inputs_by_batch,
    keyed_by_sha256,
    no_progress,
    text_column,
    with_sha256,
)
from deepform_dagster.reading.page import Box, Page, with_pdf
from deepform_dagster.reading.pdf import READER_VERSION
from deepform_dagster.reading.second_look import read_region
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.lake import EXTRACTIONS, SECOND_LOOKS
from deepform_dagster.schema.table import Row
from deepform_dagster.workers import Failure

# Rows are stored by content. A file's id and source are filled in when the lake is read.
STORED_DOCUMENTS = DOCUMENTS.arrow
STORED_LINE_ITEMS = keyed_by_sha256(LINE_ITEMS.arrow)

STAGE = Stage(
    "Extracting",
    EXTRACTIONS,
    batch_schemas={"documents": STORED_DOCUMENTS, "line_items": STORED_LINE_ITEMS},
)

_LOOKS_PER_SAVE = 100
_load_model = cache(load_model)


def extraction_versions(readings: pa.Table, model_version: str) -> pa.ChunkedArray:
    """Gives the version that each file's extraction should have, or null if it is unread."""
    return pc.binary_join_element_wise(EXTRACTOR_VERSION, model_version, readings["output"], " ")


def due(lake: Lake, sha256s: pa.ChunkedArray, model_version: str) -> dict[str, Task]:
    return STAGE.due(
        lake, sha256s, extraction_versions(reading.STAGE.outcomes(lake, sha256s), model_version)
    )


def extract_stored(
    lake: Lake, sha256s: pa.ChunkedArray, model_folder: Path, progress: Progress = no_progress
) -> StageCounts:
    tasks = due(lake, sha256s, stored_version(model_folder))
    if tasks:
        _load_model(model_folder)  # here, so that forked workers share it
    return STAGE.save(lake, tasks, _results(lake, list(tasks), model_folder), progress)


def _results(
    lake: Lake, sha256s: list[str], model_folder: Path
) -> Generator[tuple[str, dict[str, pa.Table] | Failure], None, None]:
    stored_looks = lake.table(SECOND_LOOKS, sort_by="sha256")
    looks: dict[str, dict[str, str]] = defaultdict(dict)
    for row in stored_looks.read({"sha256": sha256s}).to_pylist():
        looks[row["sha256"]][row["region"]] = row["text"]
    files = (
        (sha256, pages, looks.pop(sha256, {}))
        for sha256, pages in reading.iter_pages(lake, sha256s)
    )
    new_looks: list[Row] = []
    try:
        for sha256, result in map_copies(lake, partial(_extract, model_folder), files):
            if isinstance(result, Failure):
                yield sha256, result
                continue
            new_looks += result[1]
            if len(new_looks) >= _LOOKS_PER_SAVE:
                stored_looks.append(SECOND_LOOKS.from_rows(new_looks))
                new_looks = []
            yield sha256, result[0]
    finally:
        stored_looks.append(SECOND_LOOKS.from_rows(new_looks))


def _extract(
    model_folder: Path, file: tuple[str, bytes, list[Page], dict[str, str]]
) -> tuple[dict[str, pa.Table], list[Row]]:
    sha256, pdf, pages, looks = file
    new_looks = []

    def second_look(page: Page, box: Box) -> str:
        region = f"{READER_VERSION} {page.number} {box}"
        if region not in looks:
            looks[region] = read_region(pdf, page, box)
            new_looks.append({"sha256": sha256, "region": region, "text": looks[region]})
        return looks[region]

    found = extract_filing(with_pdf(pages, pdf), _load_model(model_folder), second_look)
    tables = {
        "documents": DOCUMENTS.from_rows(row | {"sha256": sha256} for row in found.documents),
        "line_items": with_sha256(LINE_ITEMS.from_rows(found.line_items), sha256),
    }
    return tables, new_looks


def load_extractions(lake: Lake, sha256s: list[str]) -> tuple[pa.Table, pa.Table]:
    """Loads the documents and line items of these files, by `sha256`, with `file_id` blank."""
    outcomes = STAGE.outcomes(lake, text_column(sha256s))
    return (
        pa.concat_tables(stored_rows(lake, "documents", outcomes)),
        pa.concat_tables(stored_rows(lake, "line_items", outcomes)),
    )


def stored_rows(lake: Lake, name: str, outcomes: pa.Table) -> Iterator[pa.Table]:
    """Yields `documents` or `line_items` a batch at a time, after an empty table for the schema."""
    yield STAGE.batch_schemas[name].empty_table()
    for batch, members in inputs_by_batch(outcomes).items():
        yield STAGE.rows(lake, name, batch, members)


def rows_of_files(lake: Lake, name: str, files: pa.Table) -> Iterator[pa.Table]:
    """Yields the `stored_rows` of files, which have `sha256` and `batch`."""
    outcomes = files.select(["sha256", "batch"]).rename_columns(["input", "output"])
    return stored_rows(lake, name, outcomes)


def for_each_file(stored: pa.Table, files: pa.Table, columns: list[str]) -> pa.Table:
    """Repeats rows stored by hash for each file with that hash, in the files' order.

    `columns` are taken from the files.
    """
    pairs = query(
        "select file.row file, stored.row stored from file join stored using (sha256) order by all",
        file=_numbered(files),
        stored=_numbered(stored),
    )
    rows = stored.take(pairs["stored"])
    found = dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table(found | {name: files[name].take(pairs["file"]) for name in columns})


def _numbered(rows: pa.Table) -> pa.Table:
    return pa.table({"sha256": rows["sha256"], "row": pa.arange(0, len(rows))})
