"""Reads a PDF into pages of tokens, choosing for each page between its text layer and OCR."""

from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.form_fields import add_form_fields
from deepform_dagster.reading.gibberish import is_gibberish
from deepform_dagster.reading.ligatures import spell_unknown_glyphs
from deepform_dagster.reading.ocr.engine import ENGINE_VERSION
from deepform_dagster.reading.opening import OpenPage, check_size, open_pages
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.scans import add_cover_words, add_unread_words, read_scan
from deepform_dagster.reading.text_layer import read_text_layer
from deepform_dagster.workers import report_progress

READER_VERSION = f"2.{ENGINE_VERSION}"

# Fewer words are a stamp or a fax header, which does not show which way up the picture lies.
MIN_WORDS_BESIDE_PICTURE = 15
MIN_WORDS_OVER_SCAN = 60


def read_file(path: Path) -> bytes:
    """The file's bytes. One past the size limit is refused without being loaded."""
    check_size(path.stat().st_size)
    return path.read_bytes()


def read_pdf(data: bytes) -> list[Page]:
    """Every page of the file and of the PDFs attached to it, or `UnreadableFileError`."""
    with open_pages(data, check_streams=True) as sources:
        return [_read_page(source, number) for number, source in enumerate(sources, start=1)]


def _read_page(source: OpenPage, number: int) -> Page:
    report_progress()
    try:
        with source.load() as pdf_page:
            drawing = Drawing(pdf_page)
            page = _read_drawing(drawing, number)
            corrupt_part = drawing.damaged_picture() or source.corrupt_part
    except pdfium.PdfiumError as error:
        raise UnreadableFileError(f"page {number} of the PDF is damaged") from error
    if corrupt_part:
        page.error = f"{corrupt_part} in the file is corrupt, so text may be missing"
    return page


def _read_drawing(drawing: Drawing, number: int) -> Page:
    if not drawing.has_old_ocr:
        page, covers = read_text_layer(drawing, number)
        if _is_sound(page, drawing):
            page = spell_unknown_glyphs(page, drawing)
            if drawing.large_pictures or drawing.outlines:
                page = add_unread_words(page, drawing)
            return add_cover_words(add_form_fields(page, drawing.pdf_page), drawing, covers)
    return add_form_fields(read_scan(drawing, number), drawing.pdf_page)


def _is_sound(page: Page, drawing: Drawing) -> bool:
    """Whether the text layer holds the page's words, or else the whole page needs OCR."""
    count = len(page.words)
    if not count:
        return not drawing.addresses and not raw.FPDFPage_GetAnnotCount(drawing.pdf_page)
    if is_gibberish(page.words) or (count < MIN_WORDS_OVER_SCAN and drawing.has_pasted_page):
        return False
    least = MIN_WORDS_OVER_SCAN if drawing.is_scan else MIN_WORDS_BESIDE_PICTURE
    return count >= least or not (drawing.large_pictures or drawing.outlines)
