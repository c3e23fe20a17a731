"""A few requests that show whether the live service still answers as we expect."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from deepform_dagster.sources.fcc import folder_paths
from deepform_dagster.sources.fcc.api import FccApi, Record
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.fcc.source import FccSource, eastern_day, reporting_unknown_shapes
from deepform_dagster.sources.source import SourceError

DAYS_SEARCHED = 7


def probe(home: Path) -> str:
    """Uses each kind of endpoint once, with no retries. Says what it found, or raises."""
    source = FccSource(FccSettings.from_environment(), home, attempts=1)
    api = source.api
    with reporting_unknown_shapes():
        upload = _recent_upload(api)
        size = len(api.download(upload["file_manager_id"]))
        facility_id, call_sign = upload["entity_id"], upload["callsign"]
        folder_id = api.folder_id(facility_id, "TV", folder_paths.ROOT)
        if not folder_id or not api.folder(facility_id, folder_id)["subfolders"]:
            raise SourceError(f"the FCC shows no political folders for {call_sign}")
        if not api.search_tv_facilities(call_sign):
            raise SourceError(f"the FCC's station search does not find {call_sign}")
        if not api.file(facility_id, upload["file_id"]).get("file_manager_id"):
            raise SourceError(f"the FCC does not find {call_sign}'s file by its id")
        count = len(source.stations())
    return f"read the feed, {count} stations, and {call_sign}'s folders and a PDF of {size} bytes"


def _recent_upload(api: FccApi) -> Record:
    today = eastern_day(datetime.now(UTC))
    for age in range(1, DAYS_SEARCHED + 1):
        events = api.history_page(today - timedelta(days=age), count=100, offset=0)
        changed = {event["file_id"] for event in events if event["history_status"] != "new"}
        for event in events:
            is_tv_pdf = (event["source_service_code"], event["file_extension"]) == ("TV", "pdf")
            if is_tv_pdf and event.get("file_manager_id") and event["file_id"] not in changed:
                return event
    raise SourceError(f"the FCC's feed shows no TV station's upload in {DAYS_SEARCHED} days")
