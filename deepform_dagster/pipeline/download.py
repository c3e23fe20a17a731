"""Copies listed files into the lake, each version of a file once."""

from collections.abc import Callable, Generator
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline.stage import Progress, Stage, StageCounts, no_progress
from deepform_dagster.schema.lake import DOWNLOADS
from deepform_dagster.sources.source import BlockedError, Source
from deepform_dagster.workers import Failure

STAGE = Stage("Fetching", DOWNLOADS, is_every_failure_slow=True)


def download_ids(listed: pa.Table) -> pa.ChunkedArray:
    """Null for a file that is not on offer."""
    ids = pc.binary_join_element_wise(listed["key"], listed["version"], " ")
    return pc.if_else(pc.equal(listed["availability"], "available"), ids, None)


def versions(listed: pa.Table, last: pa.Table) -> pa.ChunkedArray:
    """A file that was refused is asked for again once its source reports a later change."""
    has_copy = last["output"].is_valid()
    changed_at = pc.if_else(has_copy, None, listed["changed_at"]).cast(pa.string())
    return pc.max_element_wise(last["version"], changed_at.fill_null(""))


def download_files(
    lake: Lake,
    listed: pa.Table,
    open_source: Callable[[str], Source],
    progress: Progress = no_progress,
) -> StageCounts:
    """One at a time, because the FCC allows no more and a folder needs no more."""
    ids = download_ids(listed)
    tasks = STAGE.due(lake, ids, versions(listed, STAGE.outcomes(lake, ids)))
    row_numbers = {name: number for number, name in enumerate(ids.to_pylist())}
    source_named = cache(open_source)

    def results() -> Generator[tuple[str, str | Failure], None, None]:
        for name in tasks:
            [row] = listed.slice(row_numbers[name], 1).to_pylist()
            try:
                data = source_named(row["origin"]).fetch(row)
            except BlockedError:
                raise
            except DeepformError as error:
                yield name, Failure(str(error), isinstance(error, UnreadableFileError))
            else:
                yield name, lake.put_pdf(data)

    return STAGE.save(lake, tasks, results(), progress)
