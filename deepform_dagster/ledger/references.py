"""The public tables that say where a station is and who a sponsor is."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.garbage import without_garbage_collection
from deepform_dagster.ledger.bulk_files import files_named
from deepform_dagster.ledger.expenditures import read_expenditures
from deepform_dagster.ledger.fec import Committee, read_candidates, read_committees
from deepform_dagster.ledger.linking.register import Register
from deepform_dagster.ledger.places.facilities import Facilities, facilities_from
from deepform_dagster.ledger.places.facility_files import facility_files, read_facility_rows
from deepform_dagster.schema.places import FACILITIES
from deepform_dagster.schema.sponsors import EXPENDITURES
from deepform_dagster.tables import replacing

T = TypeVar("T")
FEC_FOLDER, STATIONS_FOLDER = "fec", "stations"


@dataclass(frozen=True)
class References:
    """Each table is read when it is first needed, and is empty without its folder."""

    fec: Path | None = None
    stations: Path | None = None
    cache: Path | None = None
    """Where parsed tables are kept, so that the next run need not parse them."""

    @classmethod
    def in_home(cls, home: Path) -> "References":
        fec, stations = home / FEC_FOLDER, home / STATIONS_FOLDER
        return cls(
            fec if any(fec.glob("*")) else None,
            stations if facility_files(stations) else None,
            home / "cache" / "references",
        )

    def files(self) -> list[Path]:
        return [*files_named(self.fec, "*"), *files_named(self.stations, "*")]

    def missing(self) -> list[str]:
        """The commands that would fetch the tables which are not there."""
        folders = {"deepform stations": self.stations, "deepform fec": self.fec}
        return [command for command, folder in folders.items() if not folder]

    @property
    def committees(self) -> dict[str, Committee]:
        return self._registered[0]

    @property
    def register(self) -> Register:
        return self._registered[1]

    @cached_property
    def _registered(self) -> tuple[dict[str, Committee], Register]:
        def read(folder: Path) -> tuple[dict[str, Committee], Register]:
            committees = read_committees(folder)
            return committees, Register(committees)

        return self._parsed("committees", self.fec, read) if self.fec else ({}, Register({}))

    @cached_property
    def expenditures(self) -> pa.Table:
        def read(folder: Path) -> pa.Table:
            return read_expenditures(folder, read_candidates(folder))

        if not self.fec:
            return EXPENDITURES.from_rows([])
        return self._parsed("expenditures", self.fec, read)

    @cached_property
    def facilities(self) -> Facilities:
        def read(folder: Path) -> pa.Table:
            return facilities_from(read_facility_rows(folder))

        if not self.stations:
            return Facilities(FACILITIES.from_rows([]))
        return Facilities(self._parsed("facilities", self.stations, read))

    @without_garbage_collection()
    def _parsed(self, name: str, folder: Path, read: Callable[[Path], T]) -> T:
        """What `read` gives, from the cache if neither the files nor our code have changed."""
        if not self.cache:
            return read(folder)
        inputs = [*files_named(folder, "*"), *files_named(Path(__file__).parent, "*.py", "*.txt")]
        stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]
        stamp, path = hashlib.sha256(repr(stamps).encode()).digest(), self.cache / name
        with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
            if file.read(len(stamp)) == stamp:
                return cast(T, pickle.load(file))
        parsed = read(folder)
        with suppress(DeepformError), replacing(path) as copy:  # a full disk costs only time
            copy.write(stamp)
            pickle.dump(parsed, copy)
        return parsed
