"""A store under a prefix of an S3 bucket. The server must honour conditional writes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from botocore.exceptions import BotoCoreError, ClientError

from deepform_dagster.lake.store import StorageError

_ABSENT = {"NoSuchKey", "404"}
_LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict"}


class S3Store:
    def __init__(self, url: str, client: Any) -> None:
        """`client` is a boto3 S3 client."""
        self._bucket, _, prefix = url.removeprefix("s3://").rstrip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = client

    def location(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    def open(self, key: str) -> pa.NativeFile:
        return pa.BufferReader(self._get(key)[0])

    def exists(self, key: str) -> bool:
        with suppress(FileNotFoundError), self._reaching(key) as address:
            self._client.head_object(**address)
            return True
        return False

    def put(self, key: str, data: bytes) -> None:
        with self._reaching(key) as address:
            self._client.put_object(**address, Body=data)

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

    def publish(self, folder: Path, key: str, last: str) -> None:
        self.delete(f"{key}/{last}")
        for path in sorted(folder.iterdir(), key=lambda path: path.name == last):
            with self._reaching(f"{key}/{path.name}") as address, path.open("rb") as file:
                self._client.upload_fileobj(file, **address)

    def unpublish(self, key: str) -> None:
        for name in self._below(key, "Contents", "Key"):
            self.delete(f"{key}/{name}")

    def published(self, key: str) -> list[str]:
        return self._below(key, "CommonPrefixes", "Prefix")

    def _get(self, key: str) -> tuple[bytes, str]:
        with self._reaching(key) as address:
            reply = self._client.get_object(**address)
            return reply["Body"].read(), reply["ETag"]

    def _below(self, key: str, group: str, field: str) -> list[str]:
        prefix = f"{self._prefix}{key}/"
        with self._reaching(key):
            reply = self._client.list_objects_v2(Bucket=self._bucket, Prefix=prefix, Delimiter="/")
        return [entry[field].removeprefix(prefix).rstrip("/") for entry in reply.get(group, [])]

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
            cause = " ".join(str(error).split())
            raise StorageError(f"cannot reach {self.location(key)}: {cause}") from error
