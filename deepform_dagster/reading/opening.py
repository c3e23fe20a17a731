"""Opens a file's bytes as a run of PDF pages, or refuses them and says why."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.integrity import (
    corrupt_part,
    has_wrong_offsets,
    is_cut_off,
    lacks_last_table,
)

MAX_BYTES = 200_000_000
MAX_PAGES = 2_000
MAX_ATTACHMENT_DEPTH = 3

HEADER = b"%PDF-"
OTHER_FORMATS = {
    b"PK\x03\x04": "a Word, Excel or ZIP file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"{\\rtf": "a Word (RTF) file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"II*\x00": "a TIFF image",
    b"MM\x00*": "a TIFF image",
}
HTML = re.compile(rb"<(!doctype html|html|head|body|script|title)\b", re.IGNORECASE)
CUT_OFF = "the PDF is cut off before its end; download it again"
LOAD_ERRORS = {
    raw.FPDF_ERR_PASSWORD: "a password is needed to open the PDF",
    raw.FPDF_ERR_SECURITY: "the PDF is encrypted with a certificate or rights management",
}

# PDFium is not thread-safe, even across documents.
_pdfium_lock = threading.RLock()


class OpenPage(NamedTuple):
    """Where one page of a file is kept: in the file itself, or in a PDF attached to it."""

    document: pdfium.PdfDocument
    position: int  # in `document`, from 0
    corrupt_part: str | None  # of `document`, if it was checked

    def load(self) -> "closing[pdfium.PdfPage]":
        return closing(self.document[self.position])


@contextmanager
def open_pages(data: bytes, *, check_streams: bool = False) -> Iterator[list[OpenPage]]:
    """The file's own pages, then those of each attached PDF."""
    with _pdfium_lock, ExitStack() as cleanup:
        portfolio = _Portfolio(cleanup, check_streams)
        portfolio.add(data, depth=0)
        yield portfolio.pages


def check_size(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise UnreadableFileError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")


class _Portfolio:
    """Gathers the pages of a PDF and its attachments, holding them to the limits together."""

    def __init__(self, cleanup: ExitStack, check_streams: bool) -> None:
        self.cleanup = cleanup
        self.check_streams = check_streams
        self.pages: list[OpenPage] = []
        self.byte_count = 0

    def add(self, data: bytes, depth: int) -> None:
        self.byte_count += len(data)
        check_size(self.byte_count)
        if depth > MAX_ATTACHMENT_DEPTH:
            raise UnreadableFileError(
                f"attachments are nested deeper than the limit of {MAX_ATTACHMENT_DEPTH}"
            )
        _refuse_other_formats(data)
        document = self.cleanup.enter_context(closing(_load(data)))
        if len(self.pages) + len(document) > MAX_PAGES:
            raise UnreadableFileError(f"the PDF has more pages than the limit of {MAX_PAGES:,}")
        part = corrupt_part(_decrypted(data, document), MAX_BYTES) if self.check_streams else None
        document.init_forms()
        self.pages += [OpenPage(document, position, part) for position in range(len(document))]
        for index in range(document.count_attachments()):
            self._add_attachment(document.get_attachment(index), depth + 1)

    def _add_attachment(self, attachment: pdfium.PdfAttachment, depth: int) -> None:
        name = attachment.get_name()
        try:
            data = bytes(attachment.get_data())
        except pdfium.PdfiumError:
            data = b""
        try:
            if name.lower().endswith(".pdf") or data.startswith(HEADER):
                self.add(data, depth)
        except UnreadableFileError as error:
            raise UnreadableFileError(f"attachment {name[:80]!r}: {error}") from error


def _load(data: bytes) -> pdfium.PdfDocument:
    data = data[data.index(HEADER) :]
    if is_cut_off(data):
        raise UnreadableFileError(CUT_OFF)
    damage = CUT_OFF if lacks_last_table(data) else "the PDF is damaged or has no pages"
    if has_wrong_offsets(data):
        # With no table to go by, PDFium searches for the objects.
        data = data.replace(b"\nstartxref", b"\n%tartxref").replace(b"\rstartxref", b"\r%tartxref")
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        cause = LOAD_ERRORS.get(error.err_code, damage)
        raise UnreadableFileError(cause) from error


def _decrypted(data: bytes, document: pdfium.PdfDocument) -> bytes:
    """The file without encryption. Each stream stays as it was compressed, faults and all."""
    if b"/Encrypt" not in data:
        return data
    copy = io.BytesIO()
    document.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def _refuse_other_formats(data: bytes) -> None:
    for signature, name in OTHER_FORMATS.items():
        if data.startswith(signature):
            raise UnreadableFileError(f"the file is {name}, not a PDF")
    if HEADER in data:
        return
    if not data.strip(b" \t\r\n\0"):
        raise UnreadableFileError("the file is empty")
    if HTML.search(data[:4096]):
        raise UnreadableFileError("the file is an HTML page, not a PDF")
    raise UnreadableFileError("the file is not a PDF")
