"""An imitation of the FCC's service on loopback, with the faults that its users have reported.

with FccServer() as fcc:
    upload = fcc.upload(pdf, "2020-10-01T09:00")
    fcc.fail(upload.download_id, 503, "cut_off", "html")
"""

import json
import threading
import time
import uuid
from collections import Counter, deque
from dataclasses import dataclass, replace
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

ACCESS_DENIED = b"<HTML><HEAD><TITLE>Access Denied</TITLE></HEAD><BODY></BODY></HTML>"
FACILITIES = {
    **{"KAAA-TV": "1001", "WBBB": "1002", "KEEE": "1003", "KFMM": "2001", "WBBB-AM": "3001"},
    **{"Cable": "002460", "Cable 2": "002461", "Cable 3": "002462", "DIRECTV": "DIRECTV"},
}
SERVICES = {"KFMM": "FM", "WBBB-AM": "AM", "DIRECTV": "DBS"}
SERVICES |= {name: "CABLE" for name in FACILITIES if name.startswith("Cable")}


def _id(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


@dataclass(frozen=True)
class Upload:
    file_id: str
    download_id: str
    name: str
    extension: str
    station: str
    folder: str
    created: str


@dataclass(frozen=True)
class Request:
    url: str
    user_agent: str
    at: float


class FccServer:
    def __init__(self):
        self.events = []  # Oldest first.
        self.requests = []
        self.downloads = Counter()  # Whole, good deliveries by download id.
        self.paging_cap = None
        self.ignores_offset = False
        self.status_of_nothing = None  # The HTTP status of "not found"; None for an empty success.
        self.omits_empty_folders = False  # A success then has no `folder` key.
        self.file_counts = {}  # Wrong ones, by folder path.
        self.forbidden = set()  # Download ids that always get 403.
        self.needs_extension = False  # A ZIP is then not served as `.pdf`.
        self._files = {}
        self._contents = {}
        self._faults = {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.fcc = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.environment = {
            "DEEPFORM_FCC_URL": self.url,
            "DEEPFORM_FCC_FILES_URL": self.url,
            "DEEPFORM_FCC_INTERVAL": "0.001",
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def upload(
        self,
        content,
        at,
        *,
        name="Order",
        extension="pdf",
        station="KAAA-TV",
        folder="Political Files/2020/Federal/US House/Jane Roe",
    ):
        """`at` is Eastern time, in ISO form."""
        number = len(self.events)
        ids = _id("file", number), _id("download", number)
        upload = Upload(*ids, name, extension, station, folder, _timestamp(at))
        self._contents[upload.download_id] = content
        return self.change(upload, "new", at)

    def change(self, upload, status, at, **changes):
        """`status` is delete, purge, move (with `folder=`) or rename (with `name=`)."""
        changed = replace(upload, **changes)
        self._files[upload.file_id] = changed
        if status in ("delete", "purge"):
            del self._files[upload.file_id]
            self._contents.pop(upload.download_id, None)
        service = SERVICES.get(upload.station, "TV")
        self.events.append(
            _file_record(changed)
            | dict.fromkeys(("create_ts", "last_update_ts"), _timestamp(at))
            | {
                "history_status": status,
                "entity_id": FACILITIES[upload.station],
                "source_service_code": service,
                "file_folder_path": changed.folder,
                "callsign": None if service == "CABLE" else upload.station.removesuffix("-AM"),
                "legalname": "Example Cable LLC" if service == "CABLE" else None,
                "licensee": "Example Media Inc.",
                "city": "Irving",
                "state": "TX",
                "moved_ts": None,
                "moved_from": upload.folder if status == "move" else None,
            }
        )
        return changed

    def reissue(self, upload):
        """Gives a file a new download id, with no event. The old one then answers 401."""
        changed = self._files[upload.file_id] = replace(upload, download_id=_id(upload))
        self._contents[changed.download_id] = self._contents.pop(upload.download_id)
        return changed

    def fail(self, url_part, *faults):
        """Spoils the next requests whose URL holds `url_part`, one fault each. A fault is an HTTP
        status, (status, headers), (status, headers, body), a name in `_Handler`, or None."""
        self._faults.setdefault(url_part, deque()).extend(faults)

    def heal(self):
        self._faults.clear()

    def asked(self, url_part):
        return [request for request in self.requests if url_part in request.url]

    def next_fault(self, url):
        queues = [queue for part, queue in self._faults.items() if part in url and queue]
        return queues[0].popleft() if queues else None

    def answer(self, path, query):
        last = path.rpartition("/")[2].removesuffix(".json")
        routes = {
            "/download/": lambda: self._download(*last.split(".", 1)),
            "/api/manager/file/history.json": lambda: self._history(query),
            "/api/manager/file/id/": lambda: self._file(last, query),
            "/api/manager/folder/path.json": lambda: self._folder_by_path(query),
            "/api/manager/folder/id/": lambda: self._folder(last, query["entityId"]),
            "/api/service/tv/facility/getall": lambda: _facilities("TV"),
            "/api/service/am/facility/getall": lambda: _facilities("AM"),
            "/api/service/fm/facility/getall": lambda: _facilities("FM"),
            "/api/service/cable/getall.json": _cable_systems,
            "/api/service/facility/search/": lambda: _search(path.rpartition("/")[2]),
        }
        found = [route for start, route in routes.items() if path.startswith(start)]
        return found[0]() if found else (404, b"<html>Not Found</html>")

    def _download(self, download_id, extension):
        if download_id in self.forbidden:
            return 403, ACCESS_DENIED
        uploaded_as = [u.extension for u in self._files.values() if u.download_id == download_id]
        if self.needs_extension and [extension] != uploaded_as:
            return 404, b""
        if download_id in self._files:
            return 400, b"That is a file id"
        return (200, self._contents[download_id]) if download_id in self._contents else (401, b"")

    def _history(self, query):
        count, offset = int(query.get("count", 0)), int(query.get("offset", 0))
        if count >= 5000:
            return 503, b""
        rows = [
            event
            for event in sorted(self.events, key=lambda event: event["create_ts"])[::-1]
            if query["startDate"] <= event["create_ts"][:10] <= query["endDate"]
        ]
        if count:
            rows = rows[: self.paging_cap][0 if self.ignores_offset else offset :][:count]
        if not rows and self.status_of_nothing:
            return self._nothing("File History Not Found")
        return _success("File History Found", history=rows)

    def _nothing(self, message):
        return self.status_of_nothing, json.dumps({"status": "error", "message": message}).encode()

    def _file(self, file_id, query):
        if "entityId" not in query or file_id not in self._files:
            return 400, b'{"status": "error", "statusMessage": "Invalid File ID"}'
        return _success("File found.", file=_file_record(self._files[file_id]))

    def _uploads_under(self, entity_id, path):
        return [
            upload
            for upload in self._files.values()
            if FACILITIES[upload.station] == entity_id
            and f"{upload.folder}/".startswith(f"{path}/")
        ]

    def _folder_by_path(self, query):
        entity_id, path = query["entityId"], query["folderPath"]
        services = {SERVICES.get(u.station, "TV") for u in self._uploads_under(entity_id, path)}
        if query["sourceService"] in {service.lower() for service in services}:
            return _success("Folder found.", folder=[_folder_record(entity_id, path, None)])
        if self.status_of_nothing:
            return self._nothing("Folder not found.")
        return _success("Folder found.", **{} if self.omits_empty_folders else {"folder": []})

    def _folder(self, folder_id, entity_id):
        path = bytes.fromhex(folder_id).decode()
        uploads = self._uploads_under(entity_id, path)
        below = Counter(u.folder[len(path) + 1 :].partition("/")[0] for u in uploads)
        del below[""]
        subfolders = [
            self._counted(entity_id, f"{path}/{name}", count)
            for name, count in [*below.items(), ("Terms and Disclosures", 0)]
        ]
        files = [_file_record(u) | {"file_size": ""} for u in uploads if u.folder == path]
        folder = self._counted(entity_id, path, len(uploads))
        return _success("Folder found.", folder=folder | {"subfolders": subfolders, "files": files})

    def _counted(self, entity_id, path, count):
        return _folder_record(entity_id, path, str(self.file_counts.get(path, count)))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fcc = self.server.fcc
        fcc.requests.append(Request(self.path, self.headers["User-Agent"], time.monotonic()))
        url = urlsplit(self.path)
        fault = fcc.next_fault(self.path)
        if isinstance(fault, tuple):
            self._send(*fault)
            return
        status, body = fcc.answer(unquote(url.path), dict(parse_qsl(url.query)))
        match fault:
            case None:
                if status == 200 and url.path.startswith("/download/"):
                    fcc.downloads[url.path.removeprefix("/download/").partition(".")[0]] += 1
                self._send(status, {}, body)
            case "cut_off":  # The connection breaks.
                self._send(200, {"Content-Length": len(body)}, body[: len(body) // 2])
            case "short":  # Cut off upstream, so that the length agrees.
                self._send(200, {}, body[: len(body) // 2])
            case "html":
                self._send(200, {}, b"<!DOCTYPE html><html>We will be back soon.</html>")
            case "redirect":
                self._send(302, {"Location": self.path})
            case "hang":  # Until the client gives up.
                self.rfile.read()
            case "drop":
                pass
            case int(code):
                self._send(code, {}, ACCESS_DENIED if code == 403 else b"<html>Error</html>")
            case _:
                raise ValueError(f"no such fault: {fault}")

    def _send(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _timestamp(at):
    return datetime.fromisoformat(at).replace(tzinfo=ZoneInfo("America/New_York")).isoformat()


def _success(message, **payload):
    envelope = {"status": "success", "statusCode": 200, "statusMessage": message}
    return 200, json.dumps(envelope | payload).encode()


def _results(**results):
    return 200, json.dumps({"status": "OK", "message": "Returned", "results": results}).encode()


def _stations(service):
    return [
        {"id": facility_id, "callSign": name.removesuffix("-AM"), "activeInd": "Y"}
        for name, facility_id in FACILITIES.items()
        if SERVICES.get(name, "TV") == service
    ]


def _facilities(service):
    junk = {"id": "-12", "callSign": "TV1", "activeInd": "N"}
    return _results(facilityList=[junk, *_stations(service)])


def _cable_systems():
    return _results(cableSystemsList=[{"psid": int(row["id"])} for row in _stations("CABLE")])


def _search(keyword):
    """Matches on the first letter, to return other stations too, as a keyword search does."""

    def rows(service, **facts):
        return [
            row | {"nielsenDma": f"MARKET {row['id']}", "communityState": "MO", **facts}
            for row in reversed(_stations(service))
            if row["callSign"][0] == keyword[0] and not keyword.endswith(".json")
        ]

    radio = {"amFacilityList": rows("AM"), "fmFacilityList": rows("FM")}
    return _results(globalSearchResults={"tvFacilityList": rows("TV", networkAfil="NBC"), **radio})


def _folder_record(entity_id, path, file_count):
    return {
        "entity_folder_id": path.encode().hex(),
        "entity_id": entity_id,
        "folder_name": path.rpartition("/")[2],
        "folder_path": "Political Files/1999/Misplaced",
        "file_count": file_count,
    }


def _file_record(upload):
    return {
        "file_id": upload.file_id,
        "file_name": upload.name,
        "file_extension": upload.extension,
        "file_size": 12345,  # As at the FCC, not the number of bytes served.
        "file_status": "com_prc",
        "folder_id": upload.folder.encode().hex(),
        "file_manager_id": upload.download_id,
        "create_ts": upload.created,
        "last_update_ts": upload.created,
        "moved_from": None,
        "moved_ts": "Invalid date",
    }
