"""Downloads and opens the zipped tables that the FCC and the FEC publish."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables import replacing

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError)
_LARGEST = 4 * 1024**3  # bytes; the largest real table is a twentieth of this


class NotPublishedError(DeepformError):
    """The server has no such file."""


@contextmanager
def downloaded(url: str, member: str) -> Iterator[IO[bytes]]:
    """Opens a table in the archive at `url`, which goes to disk and not into memory."""
    import httpx

    with tempfile.TemporaryFile() as archive:
        try:
            with httpx.stream("GET", url, follow_redirects=True, timeout=60) as reply:
                if reply.status_code == 404:
                    raise NotPublishedError(f"Cannot download {url}: there is no such file (404)")
                archive.writelines(reply.raise_for_status().iter_bytes())
            with _member(archive, member) as table:
                yield table
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, *_DAMAGED) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise DeepformError(f"Cannot download {url}: {cause}") from error


def save(table: IO[bytes], path: Path) -> None:
    """A failure leaves what was there."""
    with replacing(path) as file:
        shutil.copyfileobj(table, file)


@contextmanager
def opened(path: Path, member: str) -> Iterator[IO[bytes]]:
    """Opens a table, zipped or not. A ValueError while reading it is put down to the file."""
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".zip":
                with _member(file, member) as table:
                    yield table
            else:
                yield file
    except (ValueError, *_DAMAGED) as error:
        raise DeepformError(f"Cannot read {path}: {error}") from error


def files_named(folder: Path | None, *patterns: str) -> list[Path]:
    """The matching files at any depth, in any letter case."""
    paths = (path for path in folder.rglob("*") if path.is_file()) if folder else ()
    return sorted(p for p in paths if any(fnmatch(p.name.lower(), each) for each in patterns))


def _member(file: IO[bytes], name: str) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    for entry in archive.infolist():
        if PurePosixPath(entry.filename).name.lower() == name:
            if entry.file_size > _LARGEST:
                raise ValueError(f"its {name} is larger than {_LARGEST // 1024**3} GB")
            return archive.open(entry)
    raise ValueError(f"the archive holds no {name}")
