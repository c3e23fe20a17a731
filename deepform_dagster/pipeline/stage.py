"""What the stages share: finding the inputs that are due, and saving outcomes as they come."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.shards import FULL_SHARD_ROWS, ShardedTable
from deepform_dagster.lake.store import DamagedError, MendedError
from deepform_dagster.schema.table import Row, Table
from deepform_dagster.workers import Failure

Progress = Callable[[str, int, int], None]
"""Receives the task's name, how many items are done and how many there are."""

# Work is saved at whichever comes first, which bounds both memory and what a crash loses.
BATCH_FILES = 250
BATCH_BYTES = 48 * 2**20
BATCH_SECONDS = 120.0

# A file that keeps failing slowly must not hold up every later run. Its rests double in length.
FAILURES_BEFORE_REST = 3
FIRST_REST = timedelta(hours=4)
MOST_DOUBLINGS = 5

# A batch that no outcome names may be one that another run is just about to record.
ORPHAN_AGE = timedelta(days=1)

_log = logging.getLogger(__name__)


def no_progress(task: str, done: int, total: int) -> None:
    pass


class Task(NamedTuple):
    version: str
    failures: int
    earlier_output: str | None


@dataclass
class StageCounts:
    """What one call of a stage did."""

    inputs: list[str] = field(default_factory=list)
    batches: list[str] = field(default_factory=list)

    @property
    def done(self) -> int:
        return len(self.inputs)


@dataclass(frozen=True)
class Stage:
    """One step that each file goes through, with the record of how it ended for each."""

    activity: str
    record: Table
    is_every_failure_slow: bool = False
    """Otherwise only a crash or a hang is."""
    batch_schemas: Mapping[str, pa.Schema] = field(default_factory=dict)
    """The tables in which it stores bulky output, a batch of files at a time."""

    def table(self, lake: Lake) -> ShardedTable:
        return lake.table(self.record, sort_by="input")

    def outcomes(self, lake: Lake, inputs: pa.ChunkedArray) -> pa.Table:
        """Gives the outcome in force for each input in turn, all null where there is none."""
        is_few = len(inputs) < FULL_SHARD_ROWS  # or looking for them costs more than it saves
        rows = self.table(lake).read({"input": pc.unique(inputs.drop_null())} if is_few else None)
        from_end = pc.index_in(inputs, rows["input"][::-1])
        return rows.take(pc.subtract(len(rows) - 1, from_end))

    def due(
        self, lake: Lake, inputs: pa.ChunkedArray, versions: str | pa.ChunkedArray
    ) -> dict[str, Task]:
        last = self.outcomes(lake, inputs)
        wanted = pa.repeat(versions, len(inputs)) if isinstance(versions, str) else versions
        failures = pc.if_else(pc.equal(last["version"], wanted), last["failures"], 0).fill_null(0)
        tasks = pa.table([inputs, wanted, failures, last["output"]], ["input", *Task._fields])
        rows = tasks.filter(is_due(inputs, last, versions, datetime.now(UTC))).to_pylist()
        return {row.pop("input"): Task(**row) for row in rows}

    def rows(self, lake: Lake, name: str, batch: str, inputs: list[str] | None = None) -> pa.Table:
        """Reads one table of a batch. If it is damaged, the batch's files become due again."""
        try:
            where = None if inputs is None else {"sha256": inputs}
            return lake.read_batch(name, batch, where, self.batch_schemas[name])
        except DamagedError as error:
            named = set(pc.unique(self.table(lake).read(columns=["output"])["output"]).to_pylist())
            whole = set.intersection(*(set(lake.batches(each)) for each in self.batch_schemas))
            lost = pa.array(list(named - whole - {None} | {batch}), pa.string())
            self.table(lake).remove(lambda outcomes: pc.is_in(outcomes["output"], lost))
            _log.warning(f"{error}. What it held will be worked out again.")
            raise MendedError(f"{error}: the next `deepform run` makes it again") from error

    def save(
        self,
        lake: Lake,
        tasks: Mapping[str, Task],
        results: Generator[tuple[str, Any], None, None],
        progress: Progress,
    ) -> StageCounts:
        """Records results as they come: a `Failure`, an output's text, or tables for a batch."""
        tally = StageCounts()
        saved_at = time.monotonic()
        unsaved: dict[str, Any] = {}
        size = 0
        if tasks:
            progress(self.activity, 0, len(tasks))
        try:
            with closing(results):
                for name, result in results:
                    unsaved[name] = result
                    if _is_bulky(result):
                        size += sum(table.get_total_buffer_size() for table in result.values())
                    tally.inputs.append(name)
                    progress(self.activity, tally.done, len(tasks))
                    is_late = time.monotonic() - saved_at > BATCH_SECONDS
                    if len(unsaved) >= BATCH_FILES or size > BATCH_BYTES or is_late:
                        full, unsaved, size = unsaved, {}, 0
                        tally.batches += self._commit(lake, tasks, full)
                        saved_at = time.monotonic()
        finally:  # also on Ctrl-C, or when a source shuts us out
            tally.batches += self._commit(lake, tasks, unsaved)
        if replaced := {task.earlier_output for task in tasks.values() if task.earlier_output}:
            self.table(lake).keep_last_of_each("input")
            self._reclaim(lake, replaced)
        return tally

    def _reclaim(self, lake: Lake, replaced: set[str]) -> None:
        """Deletes the batches of an earlier model or reader, once no file's outcome is in them."""
        stored = {name: lake.batches(name) for name in self.batch_schemas}
        if not stored:
            return
        inputs = pc.unique(self.table(lake).read(columns=["input"])["input"])
        in_force = set(
            pc.unique(self.outcomes(lake, pa.chunked_array([inputs]))["output"]).to_pylist()
        )
        long_ago = (datetime.now(UTC) - ORPHAN_AGE).timestamp()
        for name, batches in stored.items():
            for batch, written in batches.items():
                if batch not in in_force and (batch in replaced or written < long_ago):
                    lake.delete_batch(name, batch)

    def _commit(self, lake: Lake, tasks: Mapping[str, Task], results: dict[str, Any]) -> list[str]:
        bulky = [results[name] for name in sorted(results) if _is_bulky(results[name])]
        batch = None
        if bulky:
            tables = {name: pa.concat_tables(each[name] for each in bulky) for name in bulky[0]}
            batch = lake.write_batch({name: t.combine_chunks() for name, t in tables.items()})
        rows = (
            self._outcome(name, tasks[name], batch if _is_bulky(result) else result)
            for name, result in results.items()
        )
        self.table(lake).append(self.record.from_rows(rows))
        return [batch] if batch else []

    def _outcome(self, name: str, task: Task, result: str | Failure | None) -> Row:
        row: Row = {"input": name, "version": task.version}
        if not isinstance(result, Failure):
            return row | {"output": result, "failures": 0}
        failures = task.failures + 1
        row |= {"error": result.cause, "failures": failures}
        if result.is_permanent:
            return row
        retry_at = datetime.now(UTC)
        if (result.is_crash or self.is_every_failure_slow) and failures >= FAILURES_BEFORE_REST:
            retry_at += FIRST_REST * 2 ** min(failures - FAILURES_BEFORE_REST, MOST_DOUBLINGS)
        # A passing fault must not take a file's rows out of the dataset.
        return row | {"retry_at": retry_at, "output": task.earlier_output}


def is_due(
    inputs: pa.ChunkedArray, last: pa.Table, versions: str | pa.ChunkedArray, now: datetime
) -> pa.ChunkedArray:
    """Marks the inputs with no outcome at their version, or a failure that is due another try."""
    is_other = pc.not_equal(last["version"], versions).fill_null(True)
    is_retry = pc.less_equal(last["retry_at"], now).fill_null(False)
    return pc.and_(pc.and_(inputs.is_valid(), pc.is_valid(versions)), pc.or_(is_other, is_retry))


def _is_bulky(result: object) -> bool:
    return isinstance(result, dict)


def inputs_by_batch(outcomes: pa.Table) -> dict[str, list[str]]:
    """Groups the inputs that have an output, each once, by the batch that holds it."""
    done = outcomes.select(["output", "input"]).drop_null()
    groups = done.group_by("output", use_threads=False).aggregate([("input", "distinct")])
    return {row["output"]: row["input_distinct"] for row in groups.to_pylist()}


def gathered(tables: Iterable[pa.Table], run_bytes: int) -> Iterator[pa.Table]:
    """Joins one table or more into runs, which each end once they are past `run_bytes`."""
    run: list[pa.Table] = []
    size = 0
    for table in tables:
        if size > run_bytes:
            yield pa.concat_tables(run)
            run, size = [], 0
        run.append(table)
        size += table.nbytes
    yield pa.concat_tables(run)


def text_column(values: list[str]) -> pa.ChunkedArray:
    return pa.chunked_array([values], pa.string())


def keyed_by_sha256(schema: pa.Schema) -> pa.Schema:
    return schema.insert(0, pa.field("sha256", pa.string()))


def with_sha256(rows: pa.Table, sha256: str) -> pa.Table:
    return rows.add_column(0, "sha256", pa.repeat(sha256, rows.num_rows))
