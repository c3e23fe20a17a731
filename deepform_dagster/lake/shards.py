"""Tables as immutable Parquet shards, listed by a manifest that is swapped in one step.

A writer stores its shard first and swaps the manifest after, so readers see all of a write or
none of it. A writer that loses the race for the manifest reads it again and repeats the swap.
"""

import json
import logging
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.parquet import Where, read_shard, write_shard
from deepform_dagster.lake.store import DamagedError, Store

FULL_SHARD_ROWS = 200_000  # merging stops here, which bounds the memory and time of one write
MERGE_AT = 4  # small shards

_TIMES_OF_WRITING = ("listed_at", "changed_at")
_log = logging.getLogger(__name__)


class Shard(NamedTuple):
    name: str
    rows: int


class ShardedTable:
    """Rows come back in order of arrival; with `sort_by`, that holds among rows of one value.

    A lost manifest is rebuilt from the shards. A lost shard is an error, unless the table
    `is_derived`: then its rows are dropped, and the work that made them becomes due again.
    """

    def __init__(
        self,
        store: Store,
        folder: str,
        schema: pa.Schema,
        sort_by: str | None = None,
        is_derived: bool = False,
    ) -> None:
        self._store = store
        self._folder = folder
        self._manifest = f"{folder}/manifest.json"
        self._schema = schema
        self._sort_by = sort_by
        self._is_derived = is_derived

    def version(self) -> str:
        """Changes with every write, and is empty before the first."""
        return self._load()[1] or ""

    def read(self, where: Where | None = None, columns: list[str] | None = None) -> pa.Table:
        nothing = self._schema.empty_table().select(columns or self._schema.names)
        if where and not all(map(len, where.values())):
            return nothing
        while True:
            with suppress(FileNotFoundError):  # the manifest has changed meanwhile
                parts = [self._read(shard, where, columns) for shard in self._load()[0]]
                return pa.concat_tables([nothing, *parts])

    def append(self, rows: pa.Table) -> None:
        if rows.num_rows:
            self._begin()
            new = self._write(rows)
            # S3 can apply a swap and lose the reply, which then looks like a lost race.
            self._update(lambda shards: shards if new in shards else [*shards, new])
            self._merge_small_shards()

    def replace(self, rows: pa.Table | Iterable[pa.Table]) -> None:
        """Rows too many for memory can come in parts. They still appear all at once."""
        self._begin()
        new = [self._write(part) for part in ([rows] if isinstance(rows, pa.Table) else rows)]
        self._update(lambda _: new)

    def remove(self, is_unwanted: Callable[[pa.Table], pa.ChunkedArray]) -> None:
        """Rewrites each shard that has rows which the function marks."""
        while pc.any(is_unwanted(self.read())).as_py():  # again, if another writer came between
            for shard in self._load()[0]:
                with suppress(FileNotFoundError):
                    if pc.any(is_unwanted(self._read(shard))).as_py():
                        self._rewrite([shard], lambda t: t.filter(pc.invert(is_unwanted(t))))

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
            if after == before or self._swap(tag, after):
                for shard in set(before) - set(after):
                    self._store.delete(self._key(shard))
                return after

    def _swap(self, tag: str | None, shards: list[Shard]) -> bool:
        manifest = json.dumps({"shards": [shard._asdict() for shard in shards]}, indent=1)
        return self._store.swap(self._manifest, tag, manifest.encode())

    def _begin(self) -> None:
        """Writes a manifest before the first shard, so that a shard without one means a loss."""
        if not self.version():
            self._swap(None, [])

    def _load(self) -> tuple[list[Shard], str | None]:
        while True:
            found = self._store.get_tagged(self._manifest)
            with suppress(ValueError, LookupError, TypeError):
                if found:
                    return [Shard(**entry) for entry in json.loads(found[0])["shards"]], found[1]
            stamps = self._store.files(self._folder)
            names = [name for name in stamps if name.endswith(".parquet") and "/" not in name]
            if not found and not names:
                return [], None
            if self._store.get_tagged(self._manifest) == found:  # or a first write came between
                names.sort(key=lambda name: stamps[name].modified)
                self._rebuild_manifest(found[1] if found else None, names)

    def _rebuild_manifest(self, tag: str | None, names: list[str]) -> None:
        """A killed merge can leave a row in two shards, and a copy can change the files' times."""
        keys, parts = [f"{self._folder}/{name}" for name in names], [self._schema.empty_table()]
        for key in keys:
            try:
                parts.append(read_shard(self._store, key, schema=self._schema))
            except FileNotFoundError:
                return  # another process has rebuilt it
            except DamagedError as error:
                self._give_up_rows(str(error))
        rows = pa.concat_tables(parts)
        numbered = rows.append_column("#", pa.arange(0, len(rows)))
        firsts = numbered.group_by(self._schema.names).aggregate([("#", "min")])["#_min"]
        rows = rows.take(firsts.sort())
        for column in [name for name in _TIMES_OF_WRITING if name in self._schema.names][:1]:
            rows = rows.sort_by(column)
        starts = range(0, len(rows), FULL_SHARD_ROWS)
        new = [self._write(rows.slice(start, FULL_SHARD_ROWS)) for start in starts]
        if self._swap(tag, new):
            manifest = self._store.location(self._manifest)
            _log.warning(f"{manifest} was lost, and has been rebuilt from the files beside it.")
            for key in keys:
                self._store.delete(key)

    def _read(
        self, shard: Shard, where: Where | None = None, columns: list[str] | None = None
    ) -> pa.Table:
        """Raises `FileNotFoundError` if the shard is no longer part of the table."""
        try:
            return read_shard(self._store, self._key(shard), where, columns, self._schema)
        except DamagedError as error:
            fault = str(error)
        except FileNotFoundError:
            if shard not in self._load()[0]:
                raise
            fault = f"{self._store.location(self._key(shard))} is missing"
        self._give_up_rows(fault)
        self._update(lambda shards: [each for each in shards if each != shard])
        raise FileNotFoundError(fault)

    def _give_up_rows(self, fault: str) -> None:
        if not self._is_derived:
            raise DamagedError(
                f"{fault}, and cannot be made again: restore it from a backup. To go on without "
                "its rows, delete it and the manifest.json beside it"
            )
        _log.warning(f"{fault}. What it held will be worked out again.")

    def _write(self, rows: pa.Table) -> Shard:
        rows = rows.select(self._schema.names).cast(self._schema)
        shard = Shard(f"{uuid.uuid4().hex}.parquet", rows.num_rows)
        write_shard(self._store, self._key(shard), rows, self._sort_by)
        return shard

    def _key(self, shard: Shard) -> str:
        return f"{self._folder}/{shard.name}"
