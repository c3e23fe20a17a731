"""PDFs on a local disk."""

import os
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from urllib.parse import unquote_to_bytes

from deepform_dagster.errors import DeepformError
from deepform_dagster.reading.opening import check_size
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.file_ids import file_ids, is_visible_pdf, readable
from deepform_dagster.sources.source import SourceError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def find_pdfs(paths: Paths) -> list[tuple[str, Path]]:
    """(file id, path) of each file named and each PDF under a folder named, sorted by id."""
    roots = [
        _existing(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    found = {path.as_uri(): path for root in roots for path in _files(root)}
    if not found:
        raise DeepformError(f"no PDF files in {', '.join(map(str, roots))}")
    return sorted((file_id, found[key]) for key, file_id in file_ids(found).items())


def path_as_text(path: Path) -> str:
    """Safe to put in a table even if the name is not valid Unicode."""
    return readable(path.absolute().as_uri()).removeprefix("file://")


class FolderSource:
    has_upload_days = False

    def __init__(self, path: str | os.PathLike[str], skip: Path | None = None) -> None:
        """`skip` keeps our own stored copies out, when they lie inside the folder."""
        self._root = _existing(path)
        self._skip = skip
        self.name = str(self._root)

    def list_files(self, day: date) -> list[Row]:
        return [_listed(path) for path in _files(self._root, self._skip)]

    def fetch(self, listed: Row) -> bytes:
        path = Path(os.fsdecode(unquote_to_bytes(listed["key"].removeprefix("file://"))))
        try:
            check_size(path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise SourceError(f"cannot open the file: {error.strerror}") from error


def _existing(given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser()
    if not os.fspath(given) or not path.exists():
        raise DeepformError(f"no such file or folder: {os.fspath(given)!r}")
    # A link to a file keeps its own name.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _files(root: Path, skip: Path | None = None) -> Iterator[Path]:
    if root.is_dir():
        yield from _pdfs_under(root, visited={skip.resolve()} - {root} if skip else set())
    else:
        yield root


def _pdfs_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links to folders, each of which it enters once."""
    folder = folder.resolve()
    if folder in visited:
        return
    visited.add(folder)
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        if not entry.is_dir():
            # A broken link is listed, to be reported; a pipe would block its reader.
            if is_visible_pdf(entry.name) and (entry.is_file() or entry.is_symlink()):
                yield folder / entry.name
        elif not entry.name.startswith("."):
            yield from _pdfs_under(folder / entry.name, visited)


def _listed(path: Path) -> Row:
    stat = path.stat() if path.exists() else None
    source = path_as_text(path)
    return {
        "key": path.as_uri(),
        "version": f"{stat.st_size}-{stat.st_mtime_ns}" if stat else "missing",
        "source": source,
        "file_name": source.rpartition("/")[2],
        "availability": "available",
    }
