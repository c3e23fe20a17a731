"""Lists political files from the FCC's history feed, or by walking a station's folders."""

import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from deepform_dagster.schema.table import Row
from deepform_dagster.sources.contents import NotPdfError, kind_by_name
from deepform_dagster.sources.fcc import folder_paths
from deepform_dagster.sources.fcc.api import WITHHELD, FccApi, Record
from deepform_dagster.sources.fcc.connection import ATTEMPTS, Connection
from deepform_dagster.sources.fcc.pace import FileGate, RedisGate
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.fcc.stations import Directory, Station
from deepform_dagster.sources.fcc.times import EASTERN, timestamps
from deepform_dagster.sources.fcc.walk import walk_election
from deepform_dagster.sources.source import SourceError, WithheldError

_KEY = "fcc/"


class Walk(NamedTuple):
    """What one station's folders held."""

    station: Row
    files: list[Row]
    faults: list[str]
    """Why files may be missing. Empty if the walk is complete."""


class FccSource:
    name = "fcc"
    has_upload_days = True

    def __init__(self, settings: FccSettings, home: Path, attempts: int = ATTEMPTS) -> None:
        folder = home / "fcc"
        gate = RedisGate(settings.redis_url) if settings.redis_url else FileGate(folder / "gate")
        self.api = FccApi(settings, Connection(settings, gate, attempts))
        self.filters = settings.filters
        self._directory = Directory(self.api, settings.filters.services, folder / "stations")
        self._describe_station = cache(self._directory.describe)

    @classmethod
    def from_environment(cls, home: Path) -> "FccSource":
        return cls(FccSettings.from_environment(), home)

    def list_files(self, day: date) -> list[Row]:
        """Each file's state after its last event on that Eastern day."""
        with reporting_unknown_shapes():
            events_by_file = defaultdict(list)
            for event in reversed(self.api.history(day)):
                events_by_file[event.get("file_id")].append(event)
            midnight = datetime.combine(day, time(), EASTERN)
            return [
                self._after_events(events, midnight)
                for events in events_by_file.values()
                if any(map(self._takes_event, events))
            ]

    def stations(self, service: str) -> list[str]:
        """The facility ids of one service that pass the filter."""
        with reporting_unknown_shapes():
            named = [s for name in self.filters.stations for s in self._directory.named(name)]
            stations = named or self._directory.listed(service)
        return sorted({station.facility_id for station in stations if station.service == service})

    def walk(self, name: str, year: int) -> Iterator[Walk]:
        """An election's files at each station that a facility id or a call sign names."""
        with reporting_unknown_shapes():
            for station in self._directory.named(name):
                files, faults = walk_election(self.api, station, year)
                rows = [
                    self._in_folder(file, station, path)
                    for path, file in files
                    if self.filters.takes_name(file.get("file_name") or "")
                ]
                yield Walk(self._describe_station(station), rows, faults)

    def open(self, listed: Row) -> IO[bytes]:
        try:
            return io.BytesIO(self._download(listed["version"], listed["file_name"]))
        except WithheldError:
            # A file that was processed again has a new download id, and no event to say so.
            newer, file_id = None, listed["key"].removeprefix(_KEY)
            with suppress(SourceError), reporting_unknown_shapes():
                newer = self.api.download_id(listed["facility_id"], file_id)
            if not newer or newer == listed["version"]:
                raise
            return io.BytesIO(self._download(newer, listed["file_name"]))

    def _download(self, download_id: str, file_name: str) -> bytes:
        """Tries `.pdf`, which may be the FCC's conversion, and then the upload's own extension."""
        extension = file_name.rpartition(".")[2]
        for each in ["pdf"] if extension.lower() == "pdf" else ["pdf", extension]:
            with suppress(WithheldError):
                if download_id:
                    return self.api.download(download_id, each, file_name)
        raise NotPdfError(file_name) if kind_by_name(file_name) else WithheldError(WITHHELD)

    def _takes_event(self, event: Record) -> bool:
        station = station_of(event)
        names = self.filters.stations
        paths = (event.get("file_folder_path") or "", event.get("moved_from") or "")
        return (
            station.service in self.filters.services
            and (not names or any(map(station.answers_to, names)))
            and self.filters.takes_name(event.get("file_name") or "")
            and any(
                self.filters.takes_year(folder_paths.describe(path)["folder_year"])
                for path in filter(folder_paths.is_political, paths)
            )
        )

    def _after_events(self, events: list[Record], midnight: datetime) -> Row:
        def moment(event: Record) -> datetime:
            return max(timestamps(event), default=midnight)

        events = sorted(events, key=moment)
        last = events[-1]
        path = last.get("file_folder_path") or ""
        is_deleted = last["history_status"] in ("delete", "purge")
        is_withdrawn = is_deleted or not folder_paths.is_political(path)
        uploads = (moment(event) for event in events if event["history_status"] == "new")
        return self._row(last, station_of(last), path, is_withdrawn) | {
            "uploaded_at": min(uploads, default=None),
            "changed_at": moment(last),
        }

    def _in_folder(self, file: Record, station: Station, path: str) -> Row:
        row = self._row(file, station, path, is_withdrawn=False)
        moments = timestamps(file) or [datetime(row["folder_year"], 1, 1, tzinfo=EASTERN)]
        return row | {"uploaded_at": moments[0], "changed_at": max(moments)}

    def _row(self, file: Record, station: Station, path: str, is_withdrawn: bool) -> Row:
        extension = (file.get("file_extension") or "pdf").strip(". ")
        file_name = f"{file.get('file_name') or ''}.{extension}"
        download_id = file.get("file_manager_id")
        if not download_id and not is_withdrawn:
            download_id = self.api.download_id(station.facility_id, file["file_id"])
        return {
            "key": f"{_KEY}{file['file_id']}",
            "version": download_id or "",
            "source": self.api.download_url(download_id) if download_id else self.name,
            "file_name": file_name,
            "availability": "withdrawn" if is_withdrawn else "available",
            **self._describe_station(station),
            **folder_paths.describe(path),
        }


def station_of(event: Record) -> Station:
    service = str(event["source_service_code"]).upper()
    return Station.of(service, event["entity_id"], event.get("callsign"))


@contextmanager
def reporting_unknown_shapes() -> Iterator[None]:
    """Turns a reply of an unknown shape into an error, so that no listing comes back empty."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise SourceError(f"the FCC's reply is not in the shape we know: {error!r}") from error
