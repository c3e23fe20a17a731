"""Extracts documents and line items from stored tokens, so a new model repeats no OCR."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.extraction.filing import EXTRACTOR_VERSION, extract_filing
from deepform_dagster.lake.lake import Lake
from deepform_dagster.models.model import load_model
from deepform_dagster.pipeline import reading, settings
from deepform_dagster.pipeline.stage import (
    Progress,
    Stage,
    StageCounts,
    Task,
    inputs_by_batch,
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
from deepform_dagster.workers import Failure, map_files

STAGE = Stage("Extracting", EXTRACTIONS)

# Rows are stored by content. A file's id and source are filled in when the lake is read.
STORED_DOCUMENTS = DOCUMENTS.arrow
STORED_LINE_ITEMS = LINE_ITEMS.arrow.insert(0, pa.field("sha256", pa.string()))

_LOOKS_PER_SAVE = 100
_load_model = cache(load_model)


class _File(NamedTuple):
    sha256: str
    pdf: bytes
    pages: list[Page]
    looks: dict[str, str]


def versions(readings: pa.Table, model_version: str) -> pa.ChunkedArray:
    """Null for a file that has not been read."""
    return pc.binary_join_element_wise(EXTRACTOR_VERSION, model_version, readings["output"], " ")


def due(lake: Lake, sha256s: pa.ChunkedArray, model_version: str) -> dict[str, Task]:
    return STAGE.due(lake, sha256s, versions(reading.STAGE.outcomes(lake, sha256s), model_version))


def extract_files(
    lake: Lake, sha256s: pa.ChunkedArray, model_folder: Path, progress: Progress = no_progress
) -> StageCounts:
    tasks = due(lake, sha256s, _load_model(model_folder).version)
    return STAGE.save(lake, tasks, _results(lake, list(tasks), model_folder), progress)


def _results(
    lake: Lake, sha256s: list[str], model_folder: Path
) -> Generator[tuple[str, dict[str, pa.Table] | Failure], None, None]:
    stored_looks = lake.table(SECOND_LOOKS, sort_by="sha256")
    looks: dict[str, dict[str, str]] = defaultdict(dict)
    for row in stored_looks.read({"sha256": sha256s}).to_pylist():
        looks[row["sha256"]][row["region"]] = row["text"]
    files = (
        _File(sha256, lake.get_pdf(sha256), pages, looks.pop(sha256, {}))
        for sha256, pages in reading.iter_pages(lake, sha256s)
    )
    new_looks: list[Row] = []
    try:
        for file, result in map_files(partial(_extract, model_folder), files, jobs=settings.jobs()):
            if isinstance(result, Failure):
                yield file.sha256, result
                continue
            new_looks += result[1]
            if len(new_looks) >= _LOOKS_PER_SAVE:
                stored_looks.append(SECOND_LOOKS.from_rows(new_looks))
                new_looks = []
            yield file.sha256, result[0]
    finally:
        stored_looks.append(SECOND_LOOKS.from_rows(new_looks))


def _extract(model_folder: Path, file: _File) -> tuple[dict[str, pa.Table], list[Row]]:
    new_looks = []

    def second_look(page: Page, box: Box) -> str:
        region = f"{READER_VERSION} {page.number} {box}"
        if region not in file.looks:
            file.looks[region] = read_region(file.pdf, page, box)
            new_looks.append({"sha256": file.sha256, "region": region, "text": file.looks[region]})
        return file.looks[region]

    found = extract_filing(with_pdf(file.pages, file.pdf), _load_model(model_folder), second_look)
    tables = {
        "documents": DOCUMENTS.from_rows(row | {"sha256": file.sha256} for row in found.documents),
        "line_items": with_sha256(LINE_ITEMS.from_rows(found.line_items), file.sha256),
    }
    return tables, new_looks


def load_extractions(lake: Lake, sha256s: list[str]) -> tuple[pa.Table, pa.Table]:
    """The documents and line items of these files, by `sha256`, with `file_id` blank."""
    outcomes = STAGE.outcomes(lake, text_column(sha256s))
    return (
        pa.concat_tables(stored_rows(lake, "documents", outcomes)),
        pa.concat_tables(stored_rows(lake, "line_items", outcomes)),
    )


def stored_rows(lake: Lake, name: str, outcomes: pa.Table) -> Iterator[pa.Table]:
    """`name` is `documents` or `line_items`. Gives at least one table, to carry the schema."""
    schema = STORED_DOCUMENTS if name == "documents" else STORED_LINE_ITEMS
    yield schema.empty_table()
    for batch, members in inputs_by_batch(outcomes).items():
        yield lake.read_batch(name, batch, {"sha256": members}, schema)


def rows_of_files(lake: Lake, name: str, files: pa.Table) -> Iterator[pa.Table]:
    """`stored_rows` for a table with `sha256` and `batch`."""
    outcomes = files.select(["sha256", "batch"]).rename_columns(["input", "output"])
    return stored_rows(lake, name, outcomes)


def for_each_file(stored: pa.Table, files: pa.Table, columns: list[str]) -> pa.Table:
    """Repeats rows stored by hash for each file with that hash, in the files' order.

    `columns` are taken from the files.
    """
    runs = pc.value_counts(stored["sha256"])
    counts = runs.field("counts").to_numpy()
    starts = np.cumsum(counts) - counts
    run_of_file = pc.index_in(files["sha256"], runs.field("values"))
    files = files.select(columns).filter(run_of_file.is_valid())
    run = run_of_file.drop_null().to_numpy()
    owners = np.repeat(np.arange(len(run)), counts[run])
    firsts = np.cumsum(counts[run]) - counts[run]
    rows = stored.take(starts[run][owners] + np.arange(len(owners)) - firsts[owners])
    found = dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table(found | {name: files[name].take(owners) for name in columns})
