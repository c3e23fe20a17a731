"""A store in a local folder."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from deepform_dagster.lake.store import StorageError


class DiskStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def location(self, key: str) -> str:
        return str(self._root / key)

    def open(self, key: str) -> pa.NativeFile:
        return pa.OSFile(self.location(key))

    def exists(self, key: str) -> bool:
        return (self._root / key).exists()

    def put(self, key: str, data: bytes) -> None:
        path = self._root / key
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        with _writing(path):
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())  # or a power cut could leave the name without the data
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        try:
            data = (self._root / key).read_bytes()
        except FileNotFoundError:
            return None
        return data, hashlib.sha256(data).hexdigest()

    def swap(self, key: str, tag: str | None, data: bytes) -> bool:
        with _locked(self._root / key):
            found = self.get_tagged(key)
            if (found and found[1]) != tag:
                return False
            self.put(key, data)
            return True

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def publish(self, folder: Path, key: str, last: str) -> None:
        """The published name is a link, because a link can be replaced in one step."""
        link = self._root / key
        with _locked(link):
            _remove_unlinked_versions(link)
            version = _versions(link) / uuid.uuid4().hex
            version.parent.mkdir(parents=True, exist_ok=True)
            try:
                shutil.move(folder, version)
                new_link = version.with_suffix(".link")
                new_link.symlink_to(version.relative_to(link.parent))
                if link.is_dir() and not link.is_symlink():  # copied by a tool that follows links
                    link.rename(version.with_suffix(".old"))
                new_link.replace(link)
            finally:
                _remove_unlinked_versions(link)

    def unpublish(self, key: str) -> None:
        link = self._root / key
        with _locked(link):
            _remove(link)
            _remove_unlinked_versions(link)

    def published(self, key: str) -> list[str]:
        return sorted(path.name for path in (self._root / key).glob("[!.]*") if path.is_dir())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StorageError(f"cannot write in {path.parent}: {error.strerror or error}") from error


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system drops the lock when its holder dies."""
    with _writing(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield


def _versions(link: Path) -> Path:
    return link.parent / ".versions" / link.name


def _remove_unlinked_versions(link: Path) -> None:
    for version in _versions(link).glob("*"):
        if version.name != link.resolve().name:
            _remove(version)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
