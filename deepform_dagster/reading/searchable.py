"""Upright, searchable copies of scans, made from the tokens already read."""

import ctypes
import io
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.opening import open_sheets
from deepform_dagster.reading.page import Page
from deepform_dagster.workers import report_progress

# Courier's letters are all as wide, so a word can be fitted to its box without measuring it.
FONT = b"Courier"
LETTER_WIDTH = 0.6
BASELINE = 0.2  # of a box's height, from its bottom


def searchable_copy(data: bytes, pages: list[Page]) -> bytes:
    """The same pictures, not compressed again, with our words in place of any old OCR."""
    file = io.BytesIO()
    with open_sheets(data) as sheets, pdfium.PdfDocument.new() as copy:
        for document, its_sheets in groupby(sheets, key=lambda sheet: sheet.document):
            copy.import_pages(document, [sheet.position for sheet in its_sheets])
        for page in pages:
            report_progress()
            pdf_page = copy[page.number - 1]
            if page.is_ocr:
                _remove_old_words(pdf_page)
                _write_words(pdf_page, page)
                pdf_page.gen_content()
            _turn(pdf_page, page.angle)
            pdf_page.close()
        copy.save(file)
    return file.getvalue()


def _remove_old_words(pdf_page: pdfium.PdfPage) -> None:
    drawing = Drawing(pdf_page)
    if not drawing.is_text_hidden:
        return
    hidden = set(drawing.hidden_texts)
    for text in list(pdf_page.get_objects([raw.FPDF_PAGEOBJ_TEXT])):
        if ctypes.addressof(text.raw.contents) in hidden:
            pdf_page.remove_obj(text)
            text.close()
    for form in pdf_page.get_objects([raw.FPDF_PAGEOBJ_FORM]):
        form.transform(PdfMatrix())  # a form object is saved again only if it was touched


def _write_words(pdf_page: pdfium.PdfPage, page: Page) -> None:
    to_pdf = Frame.of(pdf_page, page.angle).inverse
    for word, box, confidence in zip(
        page.words, page.boxes.tolist(), page.confidences, strict=True
    ):
        if confidence == 1:
            continue  # it is in the page's own text
        x0, y0, x1, y1 = box
        width, height = (x1 - x0) / (LETTER_WIDTH * len(word)), y1 - y0
        matrix = PdfMatrix(width, 0, 0, -height, x0, y1 - BASELINE * height).multiply(to_pdf)
        text = raw.FPDFPageObj_NewTextObj(pdf_page.pdf, FONT, 1.0)
        letters = ctypes.create_string_buffer(f"{word} \0".encode("utf-16-le"))
        raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        raw.FPDFPageObj_SetMatrix(text, matrix.to_raw())
        raw.FPDFPage_InsertObject(pdf_page, text)


def _turn(pdf_page: pdfium.PdfPage, angle: float) -> None:
    quarter_turn = 90 * round(angle / 90)
    if angle != quarter_turn:
        level = Frame.of(pdf_page, angle).matrix.multiply(Frame.of(pdf_page, quarter_turn).inverse)
        raw.FPDFPage_TransFormWithClip(pdf_page, level.to_raw(), None)
        raw.FPDFPage_TransformAnnots(pdf_page, *level.get())
    pdf_page.set_rotation((pdf_page.get_rotation() + quarter_turn) % 360)
