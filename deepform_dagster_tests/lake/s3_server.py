"""As much of S3 as the lake uses, in memory on loopback, with outages on demand."""

import hashlib
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape


class S3Server:
    def __init__(self):
        self.objects = {}  # by bucket/key
        self.modified = {}
        self.content_types = {}
        self.writes = []
        self.sizes_sent = []
        self.fails_from = None  # goes down at the first write to a key that holds this text
        self.is_down = False
        self.lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.s3 = self
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._http.server_port}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_MAX_ATTEMPTS": "1",
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def heal(self):
        self.fails_from, self.is_down = None, False

    def answer(self, method, key, query, headers, body):
        if method == "PUT" and self.fails_from and self.fails_from in key:
            self.is_down = True
        if self.is_down:
            return _error(503, "ServiceUnavailable")
        if "list-type" in query:
            return 200, self._listing(key, query.get("prefix", ""), "delimiter" in query)
        if method == "DELETE":
            self.objects.pop(key, None)
            return 204, b""
        if method != "PUT":
            return (200, self.objects[key]) if key in self.objects else _error(404, "NoSuchKey")
        tag = _tag(self.objects[key]) if key in self.objects else None
        if ("If-None-Match" in headers and tag) or headers.get("If-Match", tag) != tag:
            return _error(412, "PreconditionFailed")
        self.objects[key] = body
        self.modified[key] = datetime.now(UTC).isoformat()
        self.content_types[key] = headers.get("Content-Type")
        self.writes.append(key)
        return 200, b""

    def _listing(self, bucket, prefix, is_shallow):
        entries = set()
        for name, data in self.objects.items():
            key = name.removeprefix(f"{bucket.strip('/')}/")
            child, slash, _ = key.removeprefix(prefix).partition("/")
            if not key.startswith(prefix):
                continue
            if slash and is_shallow:
                entries.add(f"<CommonPrefixes><Prefix>{prefix}{child}/</Prefix></CommonPrefixes>")
            else:
                modified = self.modified.get(name, "2020-10-01T00:00:00Z")
                entries.add(
                    f"<Contents><Key>{escape(key)}</Key><ETag>{_tag(data)}</ETag>"
                    f"<Size>{len(data)}</Size><LastModified>{modified}</LastModified></Contents>"
                )
        return f"<ListBucketResult>{''.join(sorted(entries))}</ListBucketResult>".encode()


def _tag(data):
    return f'"{hashlib.sha256(data).hexdigest()}"'


def _error(status, code):
    return status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _reply(self):
        url, s3 = urlsplit(self.path), self.server.s3
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with s3.lock:
            status, data = s3.answer(
                self.command, unquote(url.path[1:]), dict(parse_qsl(url.query)), self.headers, body
            )
        tag, size = _tag(data), len(data)
        wanted = status == 200 and re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if wanted:
            first = int(wanted[1]) if wanted[1] else max(size - int(wanted[2]), 0)
            data = data[first : int(wanted[2]) + 1 if all(wanted.groups()) else None]
        self.send_response(206 if wanted else status)
        if wanted:
            self.send_header("Content-Range", f"bytes {first}-{first + len(data) - 1}/{size}")
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            s3.sizes_sent.append(len(data))
            self.wfile.write(data)

    do_GET = do_PUT = do_HEAD = do_DELETE = _reply  # noqa: N815

    def log_message(self, *message):
        pass
