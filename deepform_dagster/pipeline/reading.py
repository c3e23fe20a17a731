"""Reads each distinct file into pages of tokens once, for extraction and training alike."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline.copies import map_copies
from deepform_dagster.pipeline.stage import (
    Progress,
    Stage,
    StageCounts,
    inputs_by_batch,
    keyed_by_sha256,
    no_progress,
    text_column,
    with_sha256,
)
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.pdf import READER_VERSION, read_pdf
from deepform_dagster.reading.token_table import (
    PAGES,
    TOKENS,
    page_table,
    pages_from_tables,
    read_token_file,
    token_table,
)
from deepform_dagster.schema.lake import READINGS

STAGE = Stage(
    "Reading",
    READINGS,
    batch_schemas={"pages": keyed_by_sha256(PAGES), "tokens": keyed_by_sha256(TOKENS)},
)


def version() -> str:
    return READER_VERSION


def read_files(
    lake: Lake,
    sha256s: pa.ChunkedArray,
    progress: Progress = no_progress,
    load: Callable[[str], bytes | Path] | None = None,
) -> StageCounts:
    """Reads the files that are due. `load` can give a PDF or a token file that the lake lacks."""
    tasks = STAGE.due(lake, sha256s, version())
    results = map_copies(lake, _read, ((sha256,) for sha256 in tasks), load)
    return STAGE.save(lake, tasks, results, progress)


def _read(file: tuple[str, bytes | Path]) -> dict[str, pa.Table]:
    sha256, content = file
    pages = read_token_file(content) if isinstance(content, Path) else read_pdf(content)
    return {
        "pages": with_sha256(page_table(pages), sha256),
        "tokens": with_sha256(token_table(pages), sha256),
    }


def load_pages(lake: Lake, sha256: str) -> list[Page]:
    for _, pages in iter_pages(lake, [sha256]):
        return pages
    raise DeepformError(f"the lake holds no pages of the file with the hash {sha256}")


def iter_pages(lake: Lake, sha256s: list[str]) -> Iterator[tuple[str, list[Page]]]:
    """Yields the pages of each file that was read, with one batch in memory at a time."""
    for batch, members in inputs_by_batch(STAGE.outcomes(lake, text_column(sha256s))).items():
        tokens, pages = (STAGE.rows(lake, name, batch, members) for name in ("tokens", "pages"))
        tokens_of, pages_of = _by_file(tokens), _by_file(pages)
        for sha256 in members:
            yield sha256, pages_from_tables(tokens_of.get(sha256, tokens[:0]), pages_of[sha256])


def page_tables(lake: Lake, sha256s: pa.ChunkedArray) -> Iterator[pa.Table]:
    """Yields a row for each page of the files that were read, a batch at a time."""
    for batch, members in inputs_by_batch(STAGE.outcomes(lake, sha256s)).items():
        yield STAGE.rows(lake, "pages", batch, members)


def count_pages(lake: Lake, sha256s: pa.ChunkedArray) -> Counter[str]:
    counts = Counter({"pages": 0})
    for pages in page_tables(lake, sha256s):
        counts["pages"] += pages.num_rows
        counts["pages_by_ocr"] += pc.sum(pages["is_ocr"]).as_py()
        counts["pages_turned"] += pc.sum(pc.not_equal(pages["angle"], 0)).as_py()
    return counts


def _by_file(rows: pa.Table) -> dict[str, pa.Table]:
    """Cuts rows by hash, given that each file's rows are consecutive."""
    files, start = {}, 0
    for run in pc.value_counts(rows["sha256"]).to_pylist():
        files[run["values"]] = rows.slice(start, run["counts"])
        start += run["counts"]
    return files
