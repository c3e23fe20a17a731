"""The public tables that say where a station is and who a sponsor is."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from deepform_dagster.ledger.fec import Committee, read_committees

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
        fec, stations = (
            folder if any(folder.glob("*")) else None
            for folder in (home / FEC_FOLDER, home / STATIONS_FOLDER)
        )
        return cls(fec, stations, home / "cache" / "references")

    def files(self) -> list[Path]:
        folders = filter(None, (self.fec, self.stations))
        return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())

    def missing(self) -> list[str]:
        """The commands that would fetch the tables which are not there."""
        folders = {"deepform stations": self.stations, "deepform fec": self.fec}
        return [command for command, folder in folders.items() if not folder]

    @cached_property
    def committees(self) -> dict[str, Committee]:
        return read_committees(self.fec) if self.fec else {}
