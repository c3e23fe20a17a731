"""Makes a few requests that show whether the live service still answers as we expect."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from deepform_dagster.sources.fcc import folder_paths
from deepform_dagster.sources.fcc.api import PAGE_SIZE, FccApi, Record
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.fcc.source import (
    FccSource,
    reporting_unknown_shapes,
    station_of,
)
from deepform_dagster.sources.fcc.stations import Station
from deepform_dagster.sources.fcc.times import eastern_day
from deepform_dagster.sources.source import SourceError, WithheldError

DAYS_SEARCHED = 7
DOWNLOADS_TRIED = 3  # an upload may have been withdrawn on a later day


def probe(home: Path) -> str:
    """Uses each kind of endpoint, with no retries. Says what it found, or raises."""
    source = FccSource(FccSettings.from_environment(), home, attempts=1)
    api = source.api
    with reporting_unknown_shapes():
        upload, size = _download_one(api, _recent_uploads(api))
        station = station_of(upload)
        _check_year_folder(api, station, upload["file_folder_path"])
        if not api.download_id(station.facility_id, upload["file_id"]):
            raise SourceError(f"the FCC does not find the file {upload['file_id']} by its id")
        _check_search(api, station)
        counts = [f"{len(source.stations(each)):,} {each}" for each in source.filters.services]
    return (
        f"read the feed, the folders of {station.call_sign or station.facility_id}, "
        f"a PDF of {size:,} bytes, and the stations ({', '.join(counts)})"
    )


def _recent_uploads(api: FccApi) -> list[Record]:
    """Political PDFs of any service from the last day that has some, TV's first."""
    today = eastern_day(datetime.now(UTC))
    for age in range(1, DAYS_SEARCHED + 1):
        day = today - timedelta(days=age)
        events = api.history_page(day, count=PAGE_SIZE, offset=0)
        changed = {event["file_id"] for event in events if event["history_status"] != "new"}
        uploads = [e for e in events if e["file_id"] not in changed and _is_political_pdf(e)]
        if uploads:
            _check_paging(api, day, events)
            return sorted(uploads, key=lambda event: station_of(event).service != "TV")
    raise SourceError(f"the FCC's feed shows no political upload in {DAYS_SEARCHED} days")


def _is_political_pdf(event: Record) -> bool:
    path = event.get("file_folder_path") or ""
    is_pdf = event.get("file_manager_id") and str(event["file_extension"]).lower() == "pdf"
    has_year = folder_paths.describe(path)["folder_year"]
    return bool(is_pdf and has_year and folder_paths.is_political(path))


def _check_paging(api: FccApi, day: date, events: list[Record]) -> None:
    later = api.history_page(day, count=PAGE_SIZE, offset=1)
    if later == events:
        raise SourceError("the FCC's feed ignores `offset`, so a busy day cannot be listed")
    if len(events) > 1 and not later:
        raise SourceError("the FCC's feed gives nothing past its first page")


def _download_one(api: FccApi, uploads: list[Record]) -> tuple[Record, int]:
    *first, last = uploads[:DOWNLOADS_TRIED]
    for upload in first:
        try:
            return upload, len(api.download(upload["file_manager_id"]))
        except WithheldError:
            continue
    return last, len(api.download(last["file_manager_id"]))


def _check_year_folder(api: FccApi, station: Station, path_of_upload: str) -> None:
    path = f"{folder_paths.ROOT}/{folder_paths.describe(path_of_upload)['folder_year']}"
    folder_id = api.folder_id(station.facility_id, station.service, path)
    folder = api.folder(station.facility_id, folder_id) if folder_id else {}
    if not folder or not (folder["subfolders"] or folder["files"]):
        name = station.call_sign or station.facility_id
        raise SourceError(f"the FCC shows nothing in {path} of {name}, though its feed does")
    # A walk must be able to tell a folder that is absent from a fault.
    api.folder_id(station.facility_id, station.service, f"{folder_paths.ROOT}/1999")


def _check_search(api: FccApi, station: Station) -> None:
    if station.service != "TV":
        rows = [row for row in api.facilities("TV") if row.get("activeInd") != "N"]
        station = Station.of("TV", rows[0]["id"], rows[0]["callSign"])
    if not api.search_facilities(station.letters, "TV"):
        raise SourceError(f"the FCC's station search does not find {station.call_sign}")
