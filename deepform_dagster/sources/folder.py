"""Files on a local disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from tempfile import TemporaryDirectory
from typing import IO
from urllib.parse import unquote_to_bytes

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.schema.listing import FoundFile
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.contents import (
    HEAD_BYTES,
    NotPdfError,
    contents,
    is_for_the_reader,
    is_zip,
)
from deepform_dagster.sources.file_ids import file_ids, member_of, readable
from deepform_dagster.sources.litter import (
    HOME_MARK,
    IN_A_HOME,
    OUR_CSV_START,
    RELEASE_MARKS,
    is_litter,
)
from deepform_dagster.sources.source import SourceError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_NAMES_SHOWN = 5
_BROKEN_LINK = "missing"  # as a version


class FolderSource:
    has_upload_days = False

    def __init__(self, path: str | os.PathLike[str], home: Path | None = None) -> None:
        """`home` holds our own files, which are left out if it lies inside the folder."""
        self._root = _existing(path)
        self._home = home and home.resolve()
        self.name = str(self._root)

    def list_files(self, day: date) -> list[Row]:
        return [_listed(path) for path in _files(self._root, self._home)]

    def open(self, listed: Row) -> IO[bytes]:
        path = Path(os.fsdecode(unquote_to_bytes(listed["key"].removeprefix("file://"))))
        try:
            return _open(path)
        except SourceError as error:
            if listed["version"] == _BROKEN_LINK:  # once it is mended, it has another version
                raise UnreadableFileError(str(error)) from error
            raise

    def check_for_pdfs(self) -> None:
        """Refuses a folder that holds no PDF, since it was surely named by mistake."""
        others = []
        for path in _files(self._root, self._home):
            for listed, content in _pdfs_in(path):
                if not isinstance(content, NotPdfError):
                    return
                others.append(listed["file_name"])
        raise _no_pdfs([self._root], others)


@contextmanager
def find_files(paths: Paths) -> Iterator[list[FoundFile]]:
    """Finds the files named and those in folders named. ZIPs stay unpacked within the block."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    roots = [_existing(path) for path in given]
    found: dict[str, tuple[str, Path | DeepformError]] = {}
    with TemporaryDirectory(prefix="deepform-") as scratch:
        for path in dict.fromkeys(path for root in roots for path in _files(root)):
            for listed, content in _pdfs_in(path):
                if isinstance(content, bytes):
                    copy = Path(scratch, str(len(found)))
                    copy.write_bytes(content)
                    content = copy
                found[listed["key"]] = listed["source"], content
        others = [source for source, content in found.values() if isinstance(content, NotPdfError)]
        if len(others) == len(found):
            raise _no_pdfs(roots, [source.rpartition("/")[2] for source in others])
        yield sorted(FoundFile(file_id, *found[key]) for key, file_id in file_ids(found).items())


def path_as_text(path: Path) -> str:
    """The path in a form that a table can hold, even if it is not valid Unicode."""
    return readable(path.absolute().as_uri()).removeprefix("file://")


def _no_pdfs(roots: list[Path], others: list[str]) -> DeepformError:
    names = ", ".join(others[:_NAMES_SHOWN])
    held = f", only {len(others):,} of other kinds, such as {names}" if others else ""
    return DeepformError(f"no PDF files in {', '.join(map(str, roots))}{held}")


def _pdfs_in(path: Path) -> Iterator[tuple[Row, Path | bytes | DeepformError]]:
    """Finds the PDFs in a file. A plain one is given by its path, so that it is not loaded."""
    listed = _listed(path)
    try:
        with _open(path) as file:
            head = file.read(HEAD_BYTES)
            if is_for_the_reader(path.name, head) and not is_zip(head):
                yield listed, path
            else:
                for member, content in contents(path.name, file):
                    yield member_of(listed, member), content
    except SourceError as error:
        yield listed, error


def _open(path: Path) -> IO[bytes]:
    try:
        if path.is_dir():  # listed only because it could not be searched
            os.scandir(path).close()
        return path.open("rb")
    except OSError as error:
        raise SourceError(f"cannot open the file: {error.strerror}") from error


def _existing(given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser()
    if not os.fspath(given) or not path.exists():
        raise DeepformError(f"no such file or folder: {os.fspath(given)!r}")
    # A link to a file keeps its own name.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _files(root: Path, home: Path | None = None) -> Iterator[Path]:
    """Finds the files under a root, entering each folder once however many links lead to it.

    A broken link, or a folder that cannot be searched, is given as a file so that it is reported.
    """
    pending, visited = [root], set()
    while pending:
        path = pending.pop()
        if not os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
            yield path
        elif (folder := path.resolve()) not in visited:
            visited.add(folder)
            try:
                pending += sorted(_entries(folder, home), reverse=True)
            except OSError:
                if path == root:
                    raise
                yield path


def _entries(folder: Path, home: Path | None) -> list[Path]:
    with os.scandir(folder) as entries:
        names = {entry.name for entry in entries if not is_litter(entry.name)}
    if folder == home or os.path.exists(folder / HOME_MARK):  # noqa: PTH110
        names -= IN_A_HOME
    if names >= RELEASE_MARKS:
        names = {name for name in names if name.lower().endswith((".pdf", ".zip"))}
    return [folder / name for name in names if _may_be_a_filing(folder / name)]


def _may_be_a_filing(path: Path) -> bool:
    with suppress(OSError):
        mode = path.stat().st_mode
        if not S_ISREG(mode):
            return S_ISDIR(mode)  # a pipe would block its reader
        if path.suffix.lower() == ".csv":
            with path.open("rb") as file:
                return file.read(len(OUR_CSV_START)) != OUR_CSV_START
    return True


def _listed(path: Path) -> Row:
    version = _BROKEN_LINK
    with suppress(OSError):
        stat = path.stat()
        version = f"{stat.st_size}-{stat.st_mtime_ns}"
    source = path_as_text(path)
    return {
        "key": path.as_uri(),
        "version": version,
        "source": source,
        "file_name": source.rpartition("/")[2],
        "availability": "available",
    }
