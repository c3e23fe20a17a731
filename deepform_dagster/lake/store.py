"""The few operations that the lake needs from a disk or from S3. Each is all or nothing."""

from pathlib import Path
from typing import Protocol

import pyarrow as pa

from deepform_dagster.errors import DeepformError


class StorageError(DeepformError):
    """The store is out of reach or full. Nothing is lost, and a later run can go on."""


class Store(Protocol):
    """Keys are paths below the root, with `/` between their parts."""

    def location(self, key: str) -> str:
        """Where people find it."""

    def open(self, key: str) -> pa.NativeFile:
        """Raises `FileNotFoundError` if there is none."""

    def exists(self, key: str) -> bool: ...

    def put(self, key: str, data: bytes) -> None: ...

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        """The content, and the tag that `swap` asks for."""

    def swap(self, key: str, tag: str | None, data: bytes) -> bool:
        """Writes only if the key still has this tag, or with no tag, is still absent."""

    def delete(self, key: str) -> None: ...

    def publish(self, folder: Path, key: str, last: str) -> None:
        """Replaces the folder at `key`. If not in one step, `last` is absent until it is whole."""

    def unpublish(self, key: str) -> None: ...

    def published(self, key: str) -> list[str]:
        """The names of the folders directly below `key`."""
