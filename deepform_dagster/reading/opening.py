"""Opens a file's bytes as a run of PDF pages, or refuses them and says why."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.errors import UnreadableFileError

MAX_BYTES = 200_000_000
MAX_PAGES = 2_000
MAX_ATTACHMENT_DEPTH = 3

OTHER_FORMATS = {
    b"PK\x03\x04": "a Word, Excel or ZIP file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"{\\rtf": "a Word (RTF) file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"II*\x00": "a TIFF image",
    b"MM\x00*": "a TIFF image",
}

# PDFium is not thread-safe, even across documents.
_pdfium_lock = threading.RLock()


class Sheet(NamedTuple):
    """Where one page of a file is kept: in the file itself, or in a PDF attached to it."""

    data: bytes
    document: pdfium.PdfDocument
    position: int  # in `document`, from 0

    def load(self) -> "closing[pdfium.PdfPage]":
        return closing(self.document[self.position])


@contextmanager
def open_sheets(data: bytes) -> Iterator[list[Sheet]]:
    """The file's own pages, then those of each attached PDF."""
    with _pdfium_lock, ExitStack() as documents:
        yield list(_sheets(data, documents))


def _sheets(data: bytes, documents: ExitStack) -> Iterator[Sheet]:
    document = documents.enter_context(closing(pdfium.PdfDocument(data)))
    yield from (Sheet(data, document, position) for position in range(len(document)))
