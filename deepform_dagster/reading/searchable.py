"""Upright, searchable copies of scans, made from the tokens already read."""

import ctypes
import io
from contextlib import closing
from itertools import groupby

import cv2
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.images import page_image
from deepform_dagster.reading.opening import OpenPage, open_pages
from deepform_dagster.reading.page import Page
from deepform_dagster.workers import report_progress

# Courier's letters are all as wide, so a word can be fitted to its box without measuring it.
FONT = b"Courier"
LETTER_WIDTH = 0.6
BASELINE = 0.2  # of a box's height, from its bottom
JPEG_QUALITY = 70


def searchable_copy(data: bytes, pages: list[Page]) -> bytes:
    """An upright PDF with our words. Its pictures are kept, unless old OCR has to be removed."""
    file = io.BytesIO()
    with open_pages(data) as sources, pdfium.PdfDocument.new() as copy:
        for document, its_sources in groupby(sources, key=lambda source: source.document):
            copy.import_pages(document, [source.position for source in its_sources])
        for page, source in zip(pages, sources, strict=True):
            report_progress()
            if page.is_ocr and not (page.confidences == 1).any():
                _replace_text_with_picture(copy, page.number - 1, source)
            with closing(copy[page.number - 1]) as pdf_page:
                _write_words(pdf_page, page)
                _turn(pdf_page, page.angle)
        copy.save(file)
    return file.getvalue()


def _replace_text_with_picture(copy: pdfium.PdfDocument, position: int, source: OpenPage) -> None:
    """Puts a JPEG in the page's place. Deleting only its text can make PDFium lose pictures."""
    with source.load() as original:
        drawing = Drawing(original)
        if not drawing.of_kind(raw.FPDF_PAGEOBJ_TEXT):
            return
        jpeg = cv2.imencode(".jpg", page_image(drawing), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[
            1
        ]
    width, height, _ = drawing.frame
    picture = pdfium.PdfImage.new(copy)
    picture.load_jpeg(io.BytesIO(jpeg.tobytes()), inline=True)
    picture.set_matrix(PdfMatrix().scale(width, height))
    copy.del_page(position)
    with closing(copy.new_page(width, height, position)) as pdf_page:
        pdf_page.insert_obj(picture)
        pdf_page.gen_content()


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
    pdf_page.gen_content()


def _turn(pdf_page: pdfium.PdfPage, angle: float) -> None:
    quarter_turn = 90 * round(angle / 90)
    if angle != quarter_turn:
        level = Frame.of(pdf_page, angle).matrix.multiply(Frame.of(pdf_page, quarter_turn).inverse)
        raw.FPDFPage_TransFormWithClip(pdf_page, level.to_raw(), None)
        raw.FPDFPage_TransformAnnots(pdf_page, *level.get())
    pdf_page.set_rotation((pdf_page.get_rotation() + quarter_turn) % 360)
