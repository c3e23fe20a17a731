"""Lists political files from the FCC's history feed, or by walking a station's folders."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.fcc import folder_paths
from deepform_dagster.sources.fcc.api import FccApi, Record
from deepform_dagster.sources.fcc.connection import ATTEMPTS, Connection
from deepform_dagster.sources.fcc.pace import FileGate, RedisGate
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.fcc.stations import Directory, Station
from deepform_dagster.sources.source import SourceError

EASTERN = ZoneInfo("America/New_York")


def eastern_day(moment: datetime) -> date:
    return moment.astimezone(EASTERN).date()


class FccSource:
    name = "fcc"
    has_upload_days = True

    def __init__(self, settings: FccSettings, home: Path, attempts: int = ATTEMPTS) -> None:
        folder = home / "fcc"
        gate = RedisGate(settings.redis_url) if settings.redis_url else FileGate(folder / "gate")
        self.api = FccApi(settings, Connection(settings, gate, attempts))
        self._filters = settings.filters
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

    def stations(self) -> list[str]:
        """The facility ids that pass the filters."""
        with reporting_unknown_shapes():
            named = [s for name in self._filters.stations for s in self._directory.named(name)]
            return sorted({station.facility_id for station in named or self._directory.stations()})

    def list_station(self, name: str, year: int) -> list[Row]:
        """The files now in a year's folder. `name` is a facility id or a call sign."""
        new_year = datetime(year, 1, 1, tzinfo=EASTERN)
        with reporting_unknown_shapes():
            rows = [
                self._in_folder(file, station, path, new_year)
                for station in self._directory.named(name)
                for path, file in self._walk(station, f"{folder_paths.ROOT}/{year}")
                if self._filters.takes_name(file.get("file_name") or "")
            ]
        return list({row["key"]: row for row in rows}.values())

    def fetch(self, listed: Row) -> bytes:
        if not listed["version"]:
            raise UnreadableFileError("the FCC gives no download for this file")
        return self.api.download(listed["version"])

    def _takes_event(self, event: Record) -> bool:
        station = _station_of(event)
        paths = (event.get("file_folder_path") or "", event.get("moved_from") or "")
        return (
            station.service in self._filters.services
            and self._filters.takes_station(station.names)
            and self._filters.takes_name(event.get("file_name") or "")
            and any(
                self._filters.takes_year(folder_paths.describe(path)["folder_year"])
                for path in filter(folder_paths.is_political, paths)
            )
        )

    def _after_events(self, events: list[Record], midnight: datetime) -> Row:
        def moment(event: Record) -> datetime:
            return max(_timestamps(event), default=midnight)

        events = sorted(events, key=moment)
        last = events[-1]
        path = last.get("file_folder_path") or ""
        is_deleted = last["history_status"] in ("delete", "purge")
        is_withdrawn = is_deleted or not folder_paths.is_political(path)
        uploads = (moment(event) for event in events if event["history_status"] == "new")
        return self._row(last, _station_of(last), path, is_withdrawn) | {
            "uploaded_at": min(uploads, default=None),
            "changed_at": moment(last),
        }

    def _in_folder(self, file: Record, station: Station, path: str, new_year: datetime) -> Row:
        moments = _timestamps(file) or [new_year]
        return self._row(file, station, path, is_withdrawn=False) | {
            "uploaded_at": moments[0],
            "changed_at": max(moments),
        }

    def _walk(self, station: Station, root_path: str) -> Iterator[tuple[str, Record]]:
        """Paths are built on the way down, because a folder's own `folder_path` can be wrong."""
        root_id = self.api.folder_id(station.facility_id, station.service, root_path)
        pending = [(root_id, root_path)] if root_id else []
        seen = {root_id}
        while pending:
            folder_id, path = pending.pop()
            folder = self.api.folder(station.facility_id, folder_id)
            yield from ((path, file) for file in folder["files"] or [])
            for child in folder["subfolders"] or []:
                child_id = child["entity_folder_id"]
                if str(child.get("file_count")) != "0" and child_id not in seen:
                    seen.add(child_id)
                    pending.append((child_id, f"{path}/{child['folder_name']}"))

    def _row(self, file: Record, station: Station, path: str, is_withdrawn: bool) -> Row:
        extension = (file.get("file_extension") or "pdf").strip(". ")
        availability = "available" if extension.lower() == "pdf" else "unsupported"
        availability = "withdrawn" if is_withdrawn else availability
        download_id = file.get("file_manager_id")
        if not download_id and availability == "available":
            download_id = self.api.file(station.facility_id, file["file_id"]).get("file_manager_id")
        return {
            "key": f"fcc/{file['file_id']}",
            "version": download_id or "",
            "source": self.api.download_url(download_id) if download_id else self.name,
            "file_name": f"{file.get('file_name') or ''}.{extension}",
            "availability": availability,
            **self._describe_station(station),
            **folder_paths.describe(path),
        }


def _station_of(event: Record) -> Station:
    call_sign = event.get("callsign") or event.get("legalname") or ""
    return Station(str(event["entity_id"]), call_sign, str(event["source_service_code"]).upper())


def _timestamps(file: Record) -> list[datetime]:
    """Creation and last update, leaving out what is blank or the text `Invalid date`."""
    moments = []
    for key in ("create_ts", "last_update_ts"):
        with suppress(ValueError):
            moment = datetime.fromisoformat(file.get(key) or "")
            moments.append(moment.replace(tzinfo=moment.tzinfo or EASTERN).astimezone(UTC))
    return moments


@contextmanager
def reporting_unknown_shapes() -> Iterator[None]:
    """If the API changes, a listing must fail rather than come back empty."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SourceError(f"the FCC's reply is not in the shape we know: {error!r}") from error
