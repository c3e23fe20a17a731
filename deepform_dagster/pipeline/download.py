"""Copies listed files into the lake, each version of a file once."""

from collections.abc import Callable, Generator, Iterator
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import listing, zips
from deepform_dagster.pipeline.stage import (
    FAILURES_BEFORE_REST,
    Progress,
    Stage,
    StageCounts,
    Task,
    no_progress,
)
from deepform_dagster.schema.lake import DOWNLOADS
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.contents import Content, contents
from deepform_dagster.sources.file_ids import member_of, split_key
from deepform_dagster.sources.source import (
    BlockedError,
    ForbiddenError,
    MaybeBlockedError,
    Source,
    SourceError,
    WithheldError,
)
from deepform_dagster.workers import Failure

STAGE = Stage("Fetching", DOWNLOADS, is_every_failure_slow=True)

# The stage rests twice before this try, so the two refusals that we believe are hours apart.
TRIES_BEFORE_BELIEVING = FAILURES_BEFORE_REST + 2
OLD_REFUSALS_IN_A_ROW = 5

Result = str | Failure | None
"""The hash of our copy, or why there is none. None for a ZIP, whose members have their own."""


def download_ids(listed: pa.Table) -> pa.ChunkedArray:
    """Names each version of a file. Null for a file that is not on offer."""
    ids = pc.binary_join_element_wise(listed["key"], listed["version"], " ")
    return pc.if_else(pc.equal(listed["availability"], "available"), ids, None)


def download_versions(listed: pa.Table, last: pa.Table) -> pa.ChunkedArray:
    """The version at which each download is wanted.

    A file of which we have no copy is asked for again once its source reports a later change.
    """
    has_copy = last["output"].is_valid()
    changed_at = pc.if_else(has_copy, None, listed["changed_at"]).cast(pa.string())
    return pc.max_element_wise(last["version"], changed_at.fill_null(""))


def download_files(
    lake: Lake,
    listed: pa.Table,
    open_source: Callable[[str], Source],
    progress: Progress = no_progress,
) -> StageCounts:
    """Fetches one file at a time, because the FCC allows no more and a folder needs no more.

    Files that have failed before go last, so that none can hold up the rest. TV goes first.
    """
    ids = download_ids(listed)
    last = STAGE.outcomes(lake, ids)
    tasks = STAGE.due(lake, ids, download_versions(listed, last))
    due = listed.append_column("id", ids).append_column("last_error", last["error"])
    rows = {
        row["id"]: row
        for row in due.filter(pc.is_in(ids, pa.array(tasks, pa.string()))).to_pylist()
    }
    queue = sorted(tasks, key=lambda name: (tasks[name].failures, rows[name]["service"] != "TV"))
    copier = _Copier(lake, cache(open_source))
    return STAGE.save(lake, tasks, copier.results([(rows[n], tasks[n]) for n in queue]), progress)


class _Copier:
    def __init__(self, lake: Lake, open_source: Callable[[str], Source]) -> None:
        self._lake = lake
        self._open_source = open_source
        self._last_file: tuple[str, str] | None = None
        self._last_results: dict[str, str | Failure] = {}

    def results(self, queue: list[tuple[Row, Task]]) -> Generator[tuple[str, Result], None, None]:
        """A forbidden request is a block, unless the next one shows that it was that file's."""
        suspected_block, refusals = None, 0
        for row, task in queue:
            try:
                yield row["id"], self._copy(row, task)
                suspected_block, refusals = None, 0
            except ForbiddenError as error:
                yield row["id"], Failure(str(error), is_permanent=False)
                refusals += 1
                if suspected_block:
                    raise
                if refusals == OLD_REFUSALS_IN_A_ROW:
                    break
                suspected_block = None if task.failures else error
            except WithheldError as error:
                is_repeated = row["last_error"] == str(error)
                is_final = is_repeated and task.failures + 1 >= TRIES_BEFORE_BELIEVING
                yield row["id"], Failure(str(error), is_permanent=is_final)
            except SourceError as error:
                yield row["id"], Failure(str(error), is_permanent=False)
        if suspected_block:
            raise MaybeBlockedError(str(suspected_block))

    def _copy(self, row: Row, task: Task) -> Result:
        key, member = split_key(row["key"])
        if self._last_file != (key, row["version"]):
            self._last_results = {
                path: self._lake.put_pdf(content)
                if isinstance(content, bytes)
                else Failure(str(content), is_permanent=True)
                for path, content in self._contents(row | {"key": key})
            }
            self._last_file = key, row["version"]
        found = self._last_results
        if member or "" in found:
            return found.get(member, Failure("it is no longer in its ZIP", is_permanent=True))
        # Outcomes first, so that no member is ever listed and still to be fetched.
        members = [member_of(row, path) for path in found]
        names = [f"{each['key']} {each['version']}" for each in members]
        outcomes = (pair for pair in zip(names, found.values(), strict=True))
        tasks = dict.fromkeys(names, Task(task.version, 0, None))
        STAGE.save(self._lake, tasks, outcomes, no_progress)
        listing.listed_files(self._lake).append(zips.in_place_of(row, members))
        return None

    def _contents(self, row: Row) -> Iterator[Content]:
        try:
            with self._open_source(row["origin"]).open(row) as file:
                yield from contents(row["file_name"], file)
        except UnreadableFileError as error:
            yield "", error
        except (BlockedError, SourceError):
            raise
        except (DeepformError, OSError) as error:  # such as a folder that has gone
            raise SourceError(str(error)) from error
