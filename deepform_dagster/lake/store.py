"""The few operations that the lake needs from a disk or from S3. Each is all or nothing."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import pyarrow as pa

from deepform_dagster.errors import DeepformError


class StorageError(DeepformError):
    """The store is out of reach or full. Nothing is lost, and a later run can go on."""


class DamagedError(StorageError):
    """A stored file is missing, or is not as it was written."""


class MendedError(StorageError):
    """Something stored was damaged, and the work that makes it again is now due."""


class RemoteFile(io.RawIOBase):
    """A file in which each read costs a request, unless its bytes were fetched ahead."""

    def readable(self) -> bool:
        return True

    def fetch(self, spans: Sequence[range]) -> None:
        raise NotImplementedError


class Stamp(NamedTuple):
    size: int
    modified: float  # in seconds since 1970


class Store(Protocol):
    """Keys are paths below the root, with `/` between their parts."""

    def location(self, key: str) -> str:
        """Gives the path or URL at which people find the key."""

    def open(self, key: str) -> pa.NativeFile | RemoteFile:
        """Opens a file to read parts of it. Raises `FileNotFoundError` if there is none."""

    def get(self, key: str) -> bytes:
        """Raises `FileNotFoundError` if there is none."""

    def exists(self, key: str) -> bool: ...

    def put(self, key: str, data: bytes) -> None: ...

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        """Gives the content and the tag that `swap` asks for, or None if there is no file."""

    def swap(self, key: str, tag: str | None, data: bytes) -> bool:
        """Writes only if the key still has this tag, or with no tag, is still absent."""

    def delete(self, key: str) -> None:
        """Deletes a file, if it is there. A folder goes with its last file."""

    def files(self, folder: str) -> dict[str, Stamp]:
        """Lists the files below a folder, by their paths in it. Hidden ones are left out."""

    def put_files(self, local: Path, names: Sequence[str], folder: str) -> None:
        """Moves local files into a folder. The last one is absent while the others are replaced."""

    def move(self, key: str, new_key: str) -> None: ...
