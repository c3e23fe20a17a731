"""Reads a PDF into pages of tokens, choosing for each page between its text layer and OCR."""

from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.covers import Cover, find_covers
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.form_fields import add_form_fields
from deepform_dagster.reading.gibberish import is_gibberish
from deepform_dagster.reading.ligatures import spell_unknown_glyphs
from deepform_dagster.reading.ocr.engine import ENGINE_VERSION
from deepform_dagster.reading.opening import OpenPage, check_size, open_sheets
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.scans import add_cover_words, add_unread_words, read_scan
from deepform_dagster.reading.text_layer import read_text_layer
from deepform_dagster.workers import report_progress

READER_VERSION = f"2.{ENGINE_VERSION}"

# Fewer words are a stamp or a fax header, which does not show which way up the picture lies.
MIN_WORDS_BESIDE_PICTURE = 15
MIN_WORDS_OVER_SCAN = 60


def read_file(path: Path) -> bytes:
    """Refuses a file past the size limit without loading it."""
    check_size(path.stat().st_size)
    return path.read_bytes()


def read_pdf(data: bytes) -> list[Page]:
    """Every page of the file and of the PDFs attached to it, or `UnreadableFileError`."""
    with open_sheets(data, check_streams=True) as sheets:
        return [_read_sheet(sheet, number) for number, sheet in enumerate(sheets, start=1)]


def _read_sheet(sheet: OpenPage, number: int) -> Page:
    report_progress()
    try:
        with sheet.load() as pdf_page:
            drawing = Drawing(pdf_page)
            covers = find_covers(drawing)
            page = add_form_fields(_read_drawing(drawing, number, covers), pdf_page)
            page = add_cover_words(page, drawing, covers)
            corrupt_part = drawing.damaged_picture() or sheet.corrupt_part
    except pdfium.PdfiumError as error:
        raise UnreadableFileError(f"page {number} of the PDF is damaged") from error
    if corrupt_part:
        page.error = f"{corrupt_part} in the file is corrupt, so text may be missing"
    return page


def _read_drawing(drawing: Drawing, number: int, covers: list[Cover]) -> Page:
    has_unread_shapes = drawing.large_pictures or drawing.outlines
    if drawing.has_old_ocr:
        return read_scan(drawing, number)
    page = read_text_layer(drawing, number, covers)
    if not page.words:
        is_blank = not drawing.addresses and not raw.FPDFPage_GetAnnotCount(drawing.pdf_page)
        return page if is_blank else read_scan(drawing, number)
    if is_gibberish(page.words) or (
        len(page.words) < MIN_WORDS_OVER_SCAN and drawing.has_pasted_page
    ):
        return read_scan(drawing, number)
    least = MIN_WORDS_OVER_SCAN if drawing.is_scan else MIN_WORDS_BESIDE_PICTURE
    if has_unread_shapes and len(page.words) < least:
        return read_scan(drawing, number)
    page = spell_unknown_glyphs(page, drawing)
    return add_unread_words(page, drawing) if has_unread_shapes else page
