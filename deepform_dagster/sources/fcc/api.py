"""Calls the FCC's endpoints, and tells a reply that means "nothing" from one that is a fault."""

import json
import re
from collections.abc import Callable
from datetime import date
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

from deepform_dagster.reading.integrity import is_cut_off
from deepform_dagster.sources.contents import HEAD_BYTES, is_zip, kind_by_name
from deepform_dagster.sources.fcc.connection import BadReplyError, Connection, Reply
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.source import SourceError, WithheldError

Record = dict[str, Any]

PAGE_SIZE = 500  # Larger pages draw 503s.
SUSPECTED_PAGING_CAP = 10_000
WITHHELD = "removed or withheld by the FCC"

_ZIP_END_BYTES = 2**16 + 22  # the last record and its longest comment
_WEB_PAGE = re.compile(rb"\s*(<|$)")
_NOT_FOUND = re.compile(r"not found|not exist|\bno (folder|file|record|data|result)", re.IGNORECASE)
_COMPLAINT = re.compile(r"missing|invalid|required|error|fail|unable|denied", re.IGNORECASE)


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
        """Empty if the FCC says that there is nothing in it."""
        path = f"manager/folder/id/{_segment(folder_id)}.json"
        return dict(self._get(path, {"entityId": facility_id}, "folder", _says_absent) or {})

    def download_id(self, facility_id: str, file_id: str) -> str | None:
        """The file's `file_manager_id` as it is now."""
        path = f"manager/file/id/{_segment(file_id)}.json"
        file = self._get(path, {"entityId": facility_id}, "file", _says_no_file) or {}
        return file.get("file_manager_id") or None

    def facilities(self, service: str) -> list[Record]:
        """`service` is `TV`, `AM` or `FM`."""
        path = f"service/{service.lower()}/facility/getall"
        return list(self._get(path, {}, "results")["facilityList"])

    def cable_systems(self) -> list[Record]:
        return list(self._get("service/cable/getall.json", {}, "results")["cableSystemsList"])

    def search_facilities(self, call_sign: str, service: str) -> list[Record]:
        results = self._get(f"service/facility/search/{_segment(call_sign)}", {}, "results")
        found = results.get("globalSearchResults") or {}
        return found.get(f"{service.lower()}FacilityList") or []

    def download_url(self, download_id: str, extension: str = "pdf") -> str:
        return f"{self._settings.files_url}/download/{_segment(f'{download_id}.{extension}')}"

    def download(self, download_id: str, extension: str = "pdf", name: str = ".pdf") -> bytes:
        """`name` is the upload's own, which says what kind of reply to expect."""
        url = httpx.URL(self.download_url(download_id, extension))
        return self._connection.get(url, lambda reply: _whole_file(reply, name))

    def download_id_in(self, url: str) -> str | None:
        """The download id in a URL, if it is one of the FCC's two routes to a file."""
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


def _says_no_file(reply: Reply, envelope: Record) -> bool:
    return "invalid file id" in _message(envelope).lower() or _says_absent(reply, envelope)


def _says_absent(reply: Reply, envelope: Record) -> bool:
    """A "not found", or a success with no data. No other error may pass for an empty folder."""
    codes = {str(reply.status), str(envelope.get("statusCode", 200))}
    if envelope.get("folder") or envelope.get("file") or not codes <= {"200", "400", "404"}:
        return False
    message = _message(envelope)
    if _NOT_FOUND.search(message):
        return "entity" not in message.lower()
    is_success = codes == {"200"} and "status" in envelope and not _is_failure(envelope)
    return is_success and not _COMPLAINT.search(message)


def _whole_file(reply: Reply, name: str) -> bytes:
    """Checks a download by its bytes, because the listed `file_size` is nearly always wrong."""
    is_pdf = name.lower().endswith(".pdf")
    if reply.status in (401, 404, 410) or (reply.status == 400 and not is_pdf):
        raise WithheldError(WITHHELD)
    reply.raise_if_outage()
    if reply.status != 200:
        raise BadReplyError(f"HTTP {reply.status}")
    head = reply.body[:HEAD_BYTES]
    if is_zip(head):
        if b"PK\x05\x06" not in reply.body[-_ZIP_END_BYTES:] and not kind_by_name(name):
            raise BadReplyError("a cut-off ZIP")
    elif b"%PDF" in head:
        if is_cut_off(reply.body):
            raise BadReplyError("a cut-off PDF")
    elif b"\0" not in head and (is_pdf or _WEB_PAGE.match(head)):  # or it is another kind of file
        raise BadReplyError("a web page or nothing in place of the file")
    return reply.body
