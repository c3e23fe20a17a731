"""One year's folder in `release/`, in which only the files that a build wrote are ever deleted."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.parquet import read_shard
from deepform_dagster.lake.store import DamagedError, Stamp
from deepform_dagster.pipeline.builds import record_build
from deepform_dagster.schema.table import Row, Table

FOLDER = "release"
PACKAGE = "datapackage.json"  # is absent while the other files are replaced
SET_ASIDE = "replaced"

_BLOCK_BYTES = 2**24
_log = logging.getLogger(__name__)


class ReleaseFolder:
    def __init__(self, lake: Lake, year: str, last_build: Row) -> None:
        self.year = year
        self.last_build = last_build
        self._lake = lake
        self._key = f"{FOLDER}/{year}"
        self._own: list[str] = last_build.get("files", [])
        self._stamps: dict[str, list[float]] = last_build.get("stamps", {})

    def is_intact(self) -> bool:
        """Tells whether each file of the last build still has the size and time that it had."""
        found = self._lake.store.files(self._key)
        return all(name in found and [*found[name]] == self._stamps.get(name) for name in self._own)

    def read(self, table: Table, columns: list[str]) -> pa.Table | None:
        """Reads a table as it was last published. Gives None if that is no longer there."""
        name = f"{table.name}.parquet"
        if name not in self._own:
            return None if self._own else table.arrow.empty_table().select(columns)
        try:
            return read_shard(self._lake.store, f"{self._key}/{name}", None, columns, table.arrow)
        except (DamagedError, FileNotFoundError):
            return None

    def replace(self, local: Path) -> Row:
        """Moves a written release into place, and returns the record of its files."""
        names = sorted(DiskStore(local).files(""), key=lambda name: (name == PACKAGE, name))
        self._set_aside(
            name for name in self._others({*names, *self._own}) if not self._equals(local, name)
        )
        # Recorded first, so that the files which a killed run leaves are known to be ours.
        under_way = self.last_build | {"files": sorted({*self._own, *names}), "stamps": {}}
        record_build(self._lake, self.year, "", under_way)
        self._lake.store.put_files(local, names, self._key)
        self._delete(set(self._own) - set(names))
        found = self._lake.store.files(self._key)
        return {"files": names, "stamps": {name: found[name] for name in names}}

    def take_down(self) -> None:
        self._set_aside(self._others(self._own))
        self._delete(sorted(self._own, key=lambda name: name != PACKAGE))

    def _others(self, names: Iterable[str]) -> list[str]:
        """Picks the names that hold a file which we did not write, or which has been edited."""
        found = self._lake.store.files(self._key)
        return [
            name
            for name in names
            if name in found and (name not in self._own or self._is_edited(name, found[name]))
        ]

    def _is_edited(self, name: str, now: Stamp) -> bool:
        """Compares by size and, if the file's time has changed or was not recorded, by hash."""
        size, modified = self._stamps.get(name, (now.size, None))
        if (size, modified) == now or size != now.size:
            return size != now.size
        with suppress(FileNotFoundError, ValueError, LookupError):
            package = json.loads(self._lake.store.get(f"{self._key}/{PACKAGE}"))
            published = {each["path"]: each["hash"] for each in package["resources"]}[name]
            return bool(
                published != f"sha256:{sha256_of(self._lake.store.get(f'{self._key}/{name}'))}"
            )
        return False

    def _equals(self, local: Path, name: str) -> bool:
        if not (local / name).exists():
            return False
        with (local / name).open("rb") as new, self._lake.store.open(f"{self._key}/{name}") as old:
            while (block := new.read(_BLOCK_BYTES)) == old.read(_BLOCK_BYTES):
                if not block:
                    return True
        return False

    def _set_aside(self, names: Iterable[str]) -> None:
        folder, moved = (
            f"{SET_ASIDE}/{self.year}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}",
            sorted(names),
        )
        for name in moved:
            self._lake.store.move(f"{self._key}/{name}", f"{folder}/{name}")
        if moved:
            _log.warning(
                f"{self._lake.store.location(self._key)} held files that were changed or not "
                f"written from this lake, such as {moved[0]}. They are now in "
                f"{self._lake.store.location(folder)}."
            )

    def _delete(self, names: Iterable[str]) -> None:
        for name in names:
            self._lake.store.delete(f"{self._key}/{name}")
