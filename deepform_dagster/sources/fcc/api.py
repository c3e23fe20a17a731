"""The FCC's endpoints, and the many ways in which each says "nothing" or fails to."""

import json
import re
from collections.abc import Callable
from datetime import date
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.sources.fcc.connection import BadReplyError, Connection, Reply
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.source import SourceError

Record = dict[str, Any]

PAGE_SIZE = 500  # Larger pages draw 503s.
SUSPECTED_PAGING_CAP = 10_000


class FccApi:
    def __init__(self, settings: FccSettings, connection: Connection) -> None:
        self._settings = settings
        self._connection = connection

    def history(self, day: date) -> list[Record]:
        """Every event of an Eastern day, newest first."""
        events: list[Record] = []
        while True:
            try:
                page = self.history_page(day, count=PAGE_SIZE, offset=len(events))
            except SourceError:
                # A busy day can fail partway. Without `count` it comes whole.
                if events and len(whole := self.history_page(day)) > len(events):
                    return whole
                raise
            if page and page == events[-len(page) :]:
                raise SourceError(f"the FCC sent the same page of {day}'s history twice")
            events += page
            if len(page) < PAGE_SIZE:
                break
        if not page and len(events) >= SUSPECTED_PAGING_CAP:
            return max(events, self.history_page(day), key=len)
        return events

    def history_page(self, day: date, **paging: int) -> list[Record]:
        query = {"startDate": day.isoformat(), "endDate": day.isoformat(), **paging}
        return self._get("manager/file/history.json", query, "history", _says_no_history) or []

    def folder_id(self, facility_id: str, service: str, path: str) -> str | None:
        query = {"folderPath": path, "entityId": facility_id, "sourceService": service.lower()}
        folders = self._get("manager/folder/path.json", query, "folder", _says_absent)
        return folders[0]["entity_folder_id"] if folders else None

    def folder(self, facility_id: str, folder_id: str) -> Record:
        path = f"manager/folder/id/{_segment(folder_id)}.json"
        return dict(self._get(path, {"entityId": facility_id}, "folder"))

    def file(self, facility_id: str, file_id: str) -> Record:
        path = f"manager/file/id/{_segment(file_id)}.json"
        return self._get(path, {"entityId": facility_id}, "file", _says_absent) or {}

    def tv_facilities(self) -> list[Record]:
        return list(self._get("service/tv/facility/getall", {}, "results")["facilityList"])

    def cable_systems(self) -> list[Record]:
        return list(self._get("service/cable/getall.json", {}, "results")["cableSystemsList"])

    def search_tv_facilities(self, call_sign: str) -> list[Record]:
        results = self._get(f"service/facility/search/{_segment(call_sign)}", {}, "results")
        return (results.get("globalSearchResults") or {}).get("tvFacilityList") or []

    def download_url(self, file_manager_id: str) -> str:
        return f"{self._settings.files_url}/download/{_segment(file_manager_id)}.pdf"

    def download(self, file_manager_id: str) -> bytes:
        return self._connection.get(httpx.URL(self.download_url(file_manager_id)), _whole_file)

    def download_id_in(self, url: str) -> str | None:
        """If the URL is one of the FCC's downloads, by either of its routes."""
        roots = (self._settings.files_url, f"{self._settings.api_url}/api/manager")
        starts = tuple(f"{root.partition('://')[2]}/download/" for root in roots)
        if url.partition("://")[2].startswith(starts):
            return PurePosixPath(urlsplit(url).path).stem
        return None

    def _get(
        self,
        path: str,
        query: Record,
        payload_key: str,
        says_nothing_there: Callable[[Reply, Record], bool] = lambda reply, envelope: False,
    ) -> Any:
        def payload(reply: Reply) -> Any:
            envelope = _envelope(reply)
            if says_nothing_there(reply, envelope):
                return None
            reply.raise_if_outage()
            if reply.status != 200 or _is_failure(envelope) or envelope.get(payload_key) is None:
                raise BadReplyError(f"HTTP {reply.status} ({_message(envelope) or 'no data'})")
            return envelope[payload_key]

        url = httpx.URL(f"{self._settings.api_url}/api/{path}", params=query)
        return self._connection.get(url, payload)


def _segment(text: str) -> str:
    return quote(text, safe="")


def _envelope(reply: Reply) -> Record:
    try:
        envelope = json.loads(reply.body)
    except ValueError:
        envelope = None
    if not isinstance(envelope, dict):
        reply.raise_if_outage()
        raise BadReplyError(f"HTTP {reply.status} with a web page or cut-off data")
    return envelope


def _message(envelope: Record) -> str:
    parts = (str(envelope.get(key) or "") for key in ("statusMessage", "message"))
    return " ".join(" ".join(parts).split())


def _is_failure(envelope: Record) -> bool:
    return str(envelope.get("status", "ok")).lower() not in ("success", "ok")


def _says_no_history(reply: Reply, envelope: Record) -> bool:
    return "history not found" in _message(envelope).lower()


def _says_absent(reply: Reply, envelope: Record) -> bool:
    """A server's error must not pass for an empty folder, even if it comes as HTTP 200."""
    codes = {str(reply.status), str(envelope.get("statusCode", 200))}
    return codes <= {"200", "400", "404"} and (_is_failure(envelope) or codes != {"200"})


def _whole_file(reply: Reply) -> bytes:
    """The listed `file_size` is nearly always wrong, so only the bytes can tell."""
    if reply.status in (401, 404, 410):
        raise UnreadableFileError(f"removed or withheld by the FCC (HTTP {reply.status})")
    reply.raise_if_outage()
    if reply.status != 200:
        raise BadReplyError(f"HTTP {reply.status}")
    start = reply.body[:1024]
    if b"%PDF" not in start:
        if b"\0" in start:  # The upload itself is another format, which the reader will name.
            return reply.body
        raise BadReplyError("a web page or nothing in place of the PDF")
    # A PDF can hold several end marks, and padding can follow the last; an object cannot.
    _, end_mark, rest = reply.body.rpartition(b"%%EOF")
    if not end_mark or re.search(rb"\d\s+obj\b", rest):
        raise BadReplyError("a cut-off PDF")
    return reply.body
