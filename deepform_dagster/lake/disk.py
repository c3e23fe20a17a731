"""A store in a local folder."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

import pyarrow as pa
from filelock import FileLock

from deepform_dagster.lake.store import Stamp, StorageError


class DiskStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def location(self, key: str) -> str:
        return str(self._root / key)

    def open(self, key: str) -> pa.NativeFile:
        return pa.OSFile(self.location(key))

    def get(self, key: str) -> bytes:
        return (self._root / key).read_bytes()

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
            data = self.get(key)
        except FileNotFoundError:
            return None
        return data, hashlib.sha256(data).hexdigest()

    def swap(self, key: str, tag: str | None, data: bytes) -> bool:
        with locked(self._root / key):
            found = self.get_tagged(key)
            if (found and found[1]) != tag:
                return False
            self.put(key, data)
            return True

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)
        with suppress(OSError):  # it holds other files
            for folder in Path(key).parents[:-2]:
                (self._root / folder).rmdir()

    def files(self, folder: str) -> dict[str, Stamp]:
        found, top = {}, self._root / folder
        for path in top.rglob("[!.]*"):
            with suppress(OSError):  # deleted meanwhile, or a link that leads nowhere
                if S_ISREG((facts := path.stat()).st_mode):
                    found[path.relative_to(top).as_posix()] = Stamp(facts.st_size, facts.st_mtime)
        return found

    def put_files(self, local: Path, names: Sequence[str], folder: str) -> None:
        """All are brought to this disk first, so that a full one leaves the old files whole."""
        targets = [self._root / folder / name for name in names]
        partials = [target.with_name(f".{target.name}.partial") for target in targets]
        with _writing(targets[-1]):
            try:
                for name, partial in zip(names, partials, strict=True):
                    partial.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(local / name, partial)
                targets[-1].unlink(missing_ok=True)
                for partial, target in zip(partials, targets, strict=True):
                    partial.replace(target)
            finally:
                for partial in partials:
                    partial.unlink(missing_ok=True)

    def move(self, key: str, new_key: str) -> None:
        with _writing(self._root / new_key):
            (self._root / key).rename(self._root / new_key)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StorageError(f"cannot write in {path.parent}: {error.strerror or error}") from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Takes turns at a file with other processes. The system drops a dead holder's lock."""
    with _writing(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield
