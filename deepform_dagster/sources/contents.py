"""Finds the PDFs in a file by its bytes: the file itself, or the members of a ZIP."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.opening import HEADER, MAX_BYTES, check_size
from deepform_dagster.sources.litter import is_litter

HEAD_BYTES = 1024  # a PDF's header may come this late
MAX_MEMBERS = 100_000
MAX_DEPTH = 3
MAX_GROWTH = 50  # times the ZIP's size, beyond MAX_BYTES. PDFs seldom shrink to a fifth.

NOT_A_PDF = "not a PDF"
_KINDS = {
    "a Word file": "doc docx docm odt rtf",
    "an Excel file": "xls xlsx xlsm ods",
    "an image": "jpg jpeg png tif tiff gif bmp heic webp",
    "an e-mail": "eml msg",
    "an archive that is not a ZIP": "7z rar tar gz tgz",
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# These can hold a PDF near their start, which must not pass for the whole file.
_OTHER_CONTAINER = re.compile(
    rb"PK\x03\x04|Rar!|7z\xbc\xaf|\xd0\xcf\x11\xe0|.{257}ustar", re.DOTALL
)
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

Content = tuple[str, bytes | UnreadableFileError]


class NotPdfError(UnreadableFileError):
    """The file is of another kind. It is counted and named, and not read."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{NOT_A_PDF}: {kind_by_name(name) or 'a file of another kind'}")


def kind_by_name(name: str) -> str | None:
    extension = name.rpartition(".")[2].lower()
    return next((kind for kind, known in _KINDS.items() if extension in known.split()), None)


def is_zip(head: bytes) -> bool:
    return head.startswith(_ZIP)


def is_for_the_reader(name: str, head: bytes) -> bool:
    """Whether it is a PDF or is called one, in which case the reader says what is wrong."""
    return name.lower().endswith(".pdf") or (HEADER in head and not _OTHER_CONTAINER.match(head))


def contents(name: str, file: IO[bytes]) -> Iterator[Content]:
    """Each member's path and bytes, or why it has none. The file itself has the path `""`.

    A member's path is only ever a name, so that `../` or a link in a ZIP can reach nothing.
    """
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return _Unpacker(MAX_BYTES + MAX_GROWTH * size).contents(name, file, size, depth=0)


class _Unpacker:
    """Holds a ZIP and the ZIPs inside it to the limits together."""

    def __init__(self, most_bytes: int) -> None:
        self._bytes_left = most_bytes
        self._members_left = MAX_MEMBERS

    def contents(self, name: str, file: IO[bytes], size: int, depth: int) -> Iterator[Content]:
        try:
            head = file.read(HEAD_BYTES)
            if is_zip(head) and not depth:
                yield from self._members(name, file, depth)
                return
            if not (is_zip(head) or is_for_the_reader(name, head)):
                raise NotPdfError(name)
            check_size(size)
            data = head + file.read(size)
            if is_zip(head):
                yield from self._members(name, io.BytesIO(data), depth)
            else:
                yield "", data
        except UnreadableFileError as error:
            yield "", error
        except _DAMAGE:
            damaged = UnreadableFileError("the ZIP is damaged or cut off")
            yield "", NotPdfError(name) if kind_by_name(name) else damaged

    def _members(self, name: str, file: IO[bytes], depth: int) -> Iterator[Content]:
        with zipfile.ZipFile(file) as archive:
            if not _OFFICE_MEMBERS.isdisjoint(archive.namelist()):
                raise NotPdfError(name)
            members = _by_path(archive.infolist())
            self._admit(list(members.values()), depth)
            for path, member in members.items():
                for inner, content in self._member(archive, member, path, depth + 1):
                    yield f"{path}/{inner}" if inner else path, content

    def _admit(self, members: list[zipfile.ZipInfo], depth: int) -> None:
        """Goes by the declared sizes, past which `zipfile` does not read."""
        self._members_left -= len(members)
        size = sum(member.file_size for member in members if member.file_size <= MAX_BYTES)
        if not members:
            raise UnreadableFileError("the ZIP holds no files")
        if depth >= MAX_DEPTH:
            raise UnreadableFileError(f"ZIPs are nested deeper than the limit of {MAX_DEPTH}")
        if self._members_left < 0:
            raise UnreadableFileError(f"the ZIP holds more than the limit of {MAX_MEMBERS:,} files")
        if size > self._bytes_left:
            raise UnreadableFileError(
                f"the ZIP unpacks to more than the limit of {MAX_GROWTH} times its size"
            )
        self._bytes_left -= size

    def _member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str, depth: int
    ) -> Iterator[Content]:
        if member.flag_bits & 1:
            yield "", UnreadableFileError("a password is needed to open the ZIP")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # For the other methods, `zipfile` unpacks a whole block however large it grows.
            yield "", UnreadableFileError("the ZIP is not compressed by Deflate: unpack it first")
        else:
            try:
                with archive.open(member) as file:
                    yield from self.contents(path, file, member.file_size, depth)
            except (*_DAMAGE, OSError):  # a false offset makes a seek fail
                yield "", UnreadableFileError("the ZIP is damaged or cut off")


def _by_path(members: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    """The members that may be filings, each under a plain relative path of its own."""
    found: dict[str, zipfile.ZipInfo] = {}
    uses: Counter[str] = Counter()
    for member in members:
        name = member.filename.replace("\\", "/")
        given = "/".join(part for part in name.split("/") if part not in ("", ".", "..")) or "file"
        if name.endswith("/") or is_litter(given):
            continue
        path, suffix = given, PurePosixPath(given).suffix
        while path in found:  # a ZIP can hold one name twice
            uses[given] += 1
            path = f"{given.removesuffix(suffix)} ({uses[given] + 1}){suffix}"
        found[path] = member
    return found
