"""Upright, searchable copies of scans, made from the tokens already read."""

from collections.abc import Generator

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import reading
from deepform_dagster.pipeline.copies import map_copies
from deepform_dagster.pipeline.stage import Progress, Stage, StageCounts, no_progress, text_column
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.searchable import searchable_copy
from deepform_dagster.schema.lake import SEARCHABLE_COPIES
from deepform_dagster.workers import Failure

STAGE = Stage("Making searchable copies", SEARCHABLE_COPIES)
FOLDER = "searchable"


def scans(lake: Lake, sha256s: pa.ChunkedArray) -> pa.ChunkedArray:
    """Picks the files that have a page read by OCR."""
    return text_column(
        [
            sha256
            for pages in reading.page_tables(lake, sha256s)
            for sha256 in pc.unique(pages["sha256"].filter(pages["is_ocr"])).to_pylist()
        ]
    )


def make_copies(
    lake: Lake, sha256s: pa.ChunkedArray, progress: Progress = no_progress
) -> StageCounts:
    """Writes `searchable/<sha256>.pdf` for each file."""
    tasks = STAGE.due(lake, sha256s, reading.STAGE.outcomes(lake, sha256s)["output"])

    def results() -> Generator[tuple[str, str | Failure], None, None]:
        for sha256, copy in map_copies(lake, _copy, reading.iter_pages(lake, list(tasks))):
            if isinstance(copy, Failure):
                yield sha256, copy
            else:
                lake.store.put(f"{FOLDER}/{sha256}.pdf", copy)
                yield sha256, FOLDER

    return STAGE.save(lake, tasks, results(), progress)


def _copy(file: tuple[str, bytes, list[Page]]) -> bytes:
    return searchable_copy(file[1], file[2])
