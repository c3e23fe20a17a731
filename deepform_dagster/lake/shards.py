"""Tables as immutable Parquet shards, listed by a manifest that is swapped in one step.

A writer stores its shard first and swaps the manifest after, so readers see all of a write or
none of it. A writer that loses the race for the manifest reads it again and repeats the swap.
"""

import json
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deepform_dagster.lake.store import DamagedError, StorageError, Store

Where = Mapping[str, Collection[Any]]

FULL_SHARD_ROWS = 200_000  # merging stops here, which bounds the memory and time of one write
MERGE_AT = 4  # small shards
_GROUP_ROWS = 10_000  # a look-up in a sorted shard reads one group


class Shard(NamedTuple):
    name: str
    rows: int


def write_shard(store: Store, key: str, rows: pa.Table) -> None:
    file = pa.BufferOutputStream()
    pq.write_table(rows, file, compression="zstd", row_group_size=_GROUP_ROWS)
    store.put(key, file.getvalue().to_pybytes())


def read_shard(
    store: Store,
    key: str,
    where: Where | None = None,
    columns: list[str] | None = None,
    schema: pa.Schema | None = None,
) -> pa.Table:
    """Reads the rows whose value in each column of `where` is among those given.

    With `schema`, a shard from an earlier version gets today's columns. New ones are null.
    """
    wanted = {column: _array(values) for column, values in (where or {}).items()}
    with store.open(key) as opened:
        try:
            file = pq.ParquetFile(opened, pre_buffer=False)
            schema = schema or file.schema_arrow
            names = list(dict.fromkeys([*(columns or schema.names), *wanted]))
            stored = [name for name in names if name in file.schema.names]
            rows = file.read_row_groups(_groups_with(file, wanted), stored, use_threads=False)
        except pa.ArrowInvalid as error:
            raise DamagedError(f"{store.location(key)} is damaged: {error}") from error
    rows = _conformed(rows, pa.schema(map(schema.field, names)))
    for column, values in wanted.items():
        is_wanted = pc.is_in(rows[column], values)
        rows = rows if pc.all(is_wanted).as_py() else rows.filter(is_wanted)
    return rows.select(columns or rows.column_names)


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    stored = set(rows.column_names)
    return pa.table(
        [rows[f.name] if f.name in stored else pa.nulls(len(rows), f.type) for f in schema],
        schema=schema,
    )


def _groups_with(file: pq.ParquetFile, wanted: Mapping[str, pa.Array]) -> list[int]:
    """The row groups whose statistics do not rule the values out."""
    groups = list(range(file.num_row_groups))
    for column, values in wanted.items():
        if column not in file.schema.names:
            return []
        bounds, number = pc.min_max(values).as_py(), file.schema.names.index(column)
        facts = (file.metadata.row_group(group).column(number).statistics for group in groups)
        groups = [
            group
            for group, has in zip(groups, facts, strict=True)
            if not (has and has.has_min_max)
            or (has.min <= bounds["max"] and bounds["min"] <= has.max)
        ]
    return groups


def _array(values: Collection[Any]) -> pa.Array:
    return values if isinstance(values, pa.Array) else pa.array(values)


class ShardedTable:
    """Rows come back in order of arrival; with `sort_by`, that holds among rows of one value."""

    def __init__(
        self, store: Store, folder: str, schema: pa.Schema, sort_by: str | None = None
    ) -> None:
        self._store = store
        self._folder = folder
        self._manifest = f"{folder}/manifest.json"
        self._schema = schema
        self._sort_by = sort_by

    def version(self) -> str:
        """Changes with every write, and is empty before the first."""
        return self._load()[1] or ""

    def read(self, where: Where | None = None, columns: list[str] | None = None) -> pa.Table:
        nothing = self._schema.empty_table().select(columns or self._schema.names)
        if where and not all(map(len, where.values())):
            return nothing
        while True:
            shards, tag = self._load()
            try:
                parts = [self._read(shard, where, columns) for shard in shards]
                return pa.concat_tables([nothing, *parts])
            except FileNotFoundError as error:
                if self.version() == tag:  # otherwise a writer merged it away meanwhile
                    folder = self._store.location(self._folder)
                    raise StorageError(f"a shard of {folder} is missing") from error

    def append(self, rows: pa.Table) -> None:
        if rows.num_rows:
            new = self._write(rows)
            # S3 can apply a swap and lose the reply, which then looks like a lost race.
            self._update(lambda shards: shards if new in shards else [*shards, new])
            self._merge_small_shards()

    def replace(self, rows: pa.Table | Iterable[pa.Table]) -> None:
        """Rows too many for memory can come in parts. They still appear all at once."""
        new = [self._write(part) for part in ([rows] if isinstance(rows, pa.Table) else rows)]
        self._update(lambda _: new)

    def keep_last_of_each(self, column: str) -> None:
        """Drops the rows that later ones supersede, once they are a third of all."""
        values = self.read(columns=[column])[column]
        if 3 * pc.count_distinct(values).as_py() >= 2 * len(values):
            return

        def last_ones(rows: pa.Table) -> pa.Table:
            return rows[::-1].take(pc.index_in(pc.unique(rows[column]), rows[column][::-1]))

        self._rewrite(self._load()[0], last_ones)

    def _merge_small_shards(self) -> None:
        """Only shards of like size merge, so a row is rewritten a logarithmic number of times."""
        tail: list[Shard] = []
        for shard in reversed(self._load()[0]):
            rows = sum(each.rows for each in tail)
            if tail and (shard.rows > 2 * rows or shard.rows + rows > FULL_SHARD_ROWS):
                break
            tail.insert(0, shard)
        if len(tail) >= MERGE_AT:
            self._rewrite(tail, lambda rows: rows)

    def _rewrite(self, old: list[Shard], change: Callable[[pa.Table], pa.Table]) -> None:
        """Replaces consecutive shards with one, unless another writer has replaced any first."""
        try:
            rows = pa.concat_tables(map(self._read, old))
        except FileNotFoundError:
            return
        new = self._write(change(rows))

        def with_new(shards: list[Shard]) -> list[Shard]:
            if not set(old) <= set(shards):
                return shards
            start = shards.index(old[0])
            return [*shards[:start], new, *shards[start + len(old) :]]

        if new not in self._update(with_new):
            self._store.delete(self._key(new))

    def _update(self, change: Callable[[list[Shard]], list[Shard]]) -> list[Shard]:
        while True:
            before, tag = self._load()
            after = change(before)
            manifest = json.dumps({"shards": [shard._asdict() for shard in after]}, indent=1)
            if after == before or self._store.swap(self._manifest, tag, manifest.encode()):
                for shard in set(before) - set(after):
                    self._store.delete(self._key(shard))
                return after

    def _load(self) -> tuple[list[Shard], str | None]:
        found = self._store.get_tagged(self._manifest)
        if found is None:
            return [], None
        try:
            return [Shard(**entry) for entry in json.loads(found[0])["shards"]], found[1]
        except (ValueError, LookupError, TypeError) as error:
            raise StorageError(f"{self._store.location(self._manifest)} is damaged") from error

    def _read(
        self, shard: Shard, where: Where | None = None, columns: list[str] | None = None
    ) -> pa.Table:
        return read_shard(self._store, self._key(shard), where, columns, self._schema)

    def _write(self, rows: pa.Table) -> Shard:
        rows = rows.select(self._schema.names).cast(self._schema)
        shard = Shard(f"{uuid.uuid4().hex}.parquet", rows.num_rows)
        ordered = rows.sort_by(self._sort_by) if self._sort_by else rows
        write_shard(self._store, self._key(shard), ordered)
        return shard

    def _key(self, shard: Shard) -> str:
        return f"{self._folder}/{shard.name}"
