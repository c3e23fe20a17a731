"""A store under a prefix of an S3 bucket. The server must honor conditional writes."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from deepform_dagster.lake.store import DamagedError, RemoteFile, Stamp, StorageError

_ABSENT = {"NoSuchKey", "404"}
_LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict"}
_TAIL_BYTES = 2**17  # holds a small file whole, or the footer of most others
_REQUESTS_AT_ONCE = 10  # as many connections as boto3 keeps
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".md": "text/markdown; charset=utf-8",
    ".parquet": "application/vnd.apache.parquet",
    ".pdf": "application/pdf",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class S3Store:
    def __init__(self, url: str, client: Any) -> None:
        """`client` is a boto3 S3 client."""
        self._bucket, _, prefix = url.removeprefix("s3://").rstrip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = client

    def location(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    def open(self, key: str) -> RemoteFile:
        def get_range(bytes_wanted: str) -> tuple[bytes, int]:
            with self._reaching(key) as address:
                reply = self._client.get_object(**address, Range=f"bytes={bytes_wanted}")
                data = reply["Body"].read()
            return data, int(reply.get("ContentRange", f"/{len(data)}").rpartition("/")[2])

        return _RangedFile(get_range)

    def get(self, key: str) -> bytes:
        return self._get(key)[0]

    def exists(self, key: str) -> bool:
        with suppress(FileNotFoundError), self._reaching(key) as address:
            self._client.head_object(**address)
            return True
        return False

    def put(self, key: str, data: bytes) -> None:
        with self._reaching(key) as address:
            self._client.put_object(**address, Body=data, **_content_type(key))

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        with suppress(FileNotFoundError):
            return self._get(key)
        return None

    def swap(self, key: str, tag: str | None, data: bytes) -> bool:
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        with suppress(FileExistsError), self._reaching(key) as address:
            self._client.put_object(**address, Body=data, **condition)
            return True
        return False

    def delete(self, key: str) -> None:
        with self._reaching(key) as address:
            self._client.delete_object(**address)

    def files(self, folder: str) -> dict[str, Stamp]:
        with self._reaching(f"{folder}/") as address:
            prefix = address["Key"]
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=prefix
            )
            return {
                each["Key"].removeprefix(prefix): Stamp(
                    each["Size"], each["LastModified"].timestamp()
                )
                for page in pages
                for each in page.get("Contents", [])
            }

    def put_files(self, local: Path, names: Sequence[str], folder: str) -> None:
        self.delete(f"{folder}/{names[-1]}")
        for name in names:
            with (local / name).open("rb") as file:
                self._upload(file, f"{folder}/{name}")

    def move(self, key: str, new_key: str) -> None:
        with self._reaching(key) as address:
            self._upload(self._client.get_object(**address)["Body"], new_key)
        self.delete(key)

    def _upload(self, file: Any, key: str) -> None:
        with self._reaching(key) as address:
            self._client.upload_fileobj(file, **address, ExtraArgs=_content_type(key))

    def _get(self, key: str) -> tuple[bytes, str]:
        with self._reaching(key) as address:
            reply = self._client.get_object(**address)
            return reply["Body"].read(), reply["ETag"]

    @contextmanager
    def _reaching(self, key: str) -> Iterator[dict[str, str]]:
        try:
            yield {"Bucket": self._bucket, "Key": self._prefix + key}
        except (BotoCoreError, ClientError) as error:
            code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
            if code in _ABSENT:
                raise FileNotFoundError(self.location(key)) from error
            if code in _LOST_RACE:
                raise FileExistsError(self.location(key)) from error
            if code == "InvalidRange":
                raise DamagedError(f"{self.location(key)} is empty") from error
            cause = " ".join(str(error).split())
            raise StorageError(f"cannot reach {self.location(key)}: {cause}") from error


class _RangedFile(RemoteFile):
    def __init__(self, get_range: Callable[[str], tuple[bytes, int]]) -> None:
        """`get_range` takes an HTTP range, and gives its bytes and the size of the whole."""
        self._get_range = get_range
        tail, self._size = get_range(f"-{_TAIL_BYTES}")
        self._parts = {self._size - len(tail): tail}
        self._starts = list(self._parts)
        self._position = 0

    def fetch(self, spans: Sequence[range]) -> None:
        joined: list[range] = []
        for span in (span for span in spans if self._held(span) is None):
            is_next = joined and joined[-1].stop == span.start
            joined.append(range(joined.pop().start, span.stop) if is_next else span)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            replies = pool.map(self._get_range, [f"{s.start}-{s.stop - 1}" for s in joined])
            self._parts |= {s.start: data for s, (data, _) in zip(joined, replies, strict=True)}
        self._starts = sorted(self._parts)

    def read(self, size: int = -1) -> bytes:
        end = self._size if size < 0 else min(self._position + size, self._size)
        span = range(self._position, end)
        self._position = end
        return self._held(span) or (self._get_range(f"{span.start}-{end - 1}")[0] if span else b"")

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def _held(self, span: range) -> bytes | None:
        start = self._starts[bisect_right(self._starts, span.start) - 1]
        if start <= span.start and span.stop <= start + len(self._parts[start]):
            return self._parts[start][span.start - start : span.stop - start]
        return None


def _content_type(key: str) -> dict[str, str]:
    """Without one, a browser downloads a report instead of showing it."""
    return {"ContentType": _CONTENT_TYPES.get(Path(key).suffix, "application/octet-stream")}
