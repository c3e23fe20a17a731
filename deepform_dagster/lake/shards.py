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

from deepform_dagster.lake.store import StorageError, Store

Where = Mapping[str, Collection[Any]]

FULL_SHARD_ROWS = 200_000  # merging stops here, which bounds the memory and time of one write
MERGE_AT = 4  # small shards
_GROUP_ROWS = 10_000  # a look-up in a sorted shard reads one group
_MOST_VALUES_IN_A_SCAN = 20_000  # the reader hashes them again for each group


class Shard(NamedTuple):
    name: str
    rows: int


def write_shard(store: Store, key: str, rows: pa.Table) -> None:
    file = pa.BufferOutputStream()
    pq.write_table(rows, file, compression="zstd", row_group_size=_GROUP_ROWS)
    store.put(key, file.getvalue().to_pybytes())


def read_shard(
    store: Store, key: str, where: Where | None = None, columns: list[str] | None = None
) -> pa.Table:
    """The rows whose value in each column of `where` is among those given."""
    with store.open(key) as file:
        try:
            if not where:
                return pq.ParquetFile(file).read(columns, use_threads=False)
            return pq.read_table(file, columns=columns, filters=_filter(where), use_threads=False)
        except pa.ArrowInvalid as error:
            raise StorageError(f"{store.location(key)} is damaged: {error}") from error


def _filter(where: Where) -> pc.Expression:
    condition = pc.scalar(True)
    for column, given in where.items():
        values = _array(given)
        field, bounds = pc.field(column), pc.min_max(values)
        # The bounds let the reader skip whole groups by their statistics.
        condition &= (field >= bounds["min"]) & (field <= bounds["max"]) & field.isin(values)
    return condition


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
        if where and max(map(len, where.values())) > _MOST_VALUES_IN_A_SCAN:
            rows = self.read()
            for column, values in where.items():
                rows = rows.filter(pc.is_in(rows[column], _array(values)))
            return rows.select(nothing.column_names)
        while True:
            shards, tag = self._load()
            try:
                parts = [read_shard(self._store, self._key(s), where, columns) for s in shards]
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

    def _merge_small_shards(self) -> None:
        """Only shards of like size merge, so a row is rewritten a logarithmic number of times."""
        tail: list[Shard] = []
        for shard in reversed(self._load()[0]):
            rows = sum(each.rows for each in tail)
            if tail and (shard.rows > 2 * rows or shard.rows + rows > FULL_SHARD_ROWS):
                break
            tail.insert(0, shard)
        if len(tail) < MERGE_AT:
            return
        try:
            parts = [read_shard(self._store, self._key(shard)) for shard in tail]
        except FileNotFoundError:  # another writer merged them first
            return
        merged = self._write(pa.concat_tables(parts))

        def with_merged(shards: list[Shard]) -> list[Shard]:
            if not set(tail) <= set(shards):
                return shards
            start = shards.index(tail[0])
            return [*shards[:start], merged, *shards[start + len(tail) :]]

        if merged not in self._update(with_merged):
            self._store.delete(self._key(merged))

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

    def _write(self, rows: pa.Table) -> Shard:
        rows = rows.select(self._schema.names).cast(self._schema)
        shard = Shard(f"{uuid.uuid4().hex}.parquet", rows.num_rows)
        ordered = rows.sort_by(self._sort_by) if self._sort_by else rows
        write_shard(self._store, self._key(shard), ordered)
        return shard

    def _key(self, shard: Shard) -> str:
        return f"{self._folder}/{shard.name}"
