"""Words typed into form fields and text boxes, which lie outside a page's text."""

import ctypes
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.reading.frame import Frame, Rect
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.reading.words import merge_words

TYPED_FIELDS = {
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
}
HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
DEFAULT_LINE_HEIGHT = 10.0
CHARACTER_WIDTH = 0.45  # of the line's height


def add_form_fields(page: Page, pdf_page: pdfium.PdfPage) -> Page:
    """Adds the typed values, laid out afresh since many forms store no appearance for them."""
    values = [
        (text, rect)
        for annotation, rect in shown_annotations(pdf_page)
        if (text := _typed_text(annotation, pdf_page.formenv)).strip()
    ]
    if not values:
        return page
    frame = Frame.of(pdf_page, page.angle)
    line_height = page.line_height if page.words else DEFAULT_LINE_HEIGHT
    placed = [
        pair for text, rect in values for pair in _lay_out(text, frame.box(rect), line_height)
    ]
    typed = replace(
        page,
        words=[word for word, _ in placed],
        boxes=np.array([box for _, box in placed], np.float32).reshape(-1, 4),
        confidences=np.ones(len(placed), np.float32),
    )
    return merge_words(typed, page)


def shown_annotations(pdf_page: pdfium.PdfPage) -> Iterator[tuple[Any, Rect]]:
    """Each annotation that is not hidden, with its place. It is open until the next is taken."""
    rect = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(pdf_page)):
        annotation = raw.FPDFPage_GetAnnot(pdf_page, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & HIDDEN:
            raw.FPDFAnnot_GetRect(annotation, rect)
            yield annotation, (rect.left, rect.bottom, rect.right, rect.top)
        raw.FPDFPage_CloseAnnot(annotation)


def _typed_text(annotation: Any, form: pdfium.PdfFormEnv | None) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    if form is None:  # merging PDFs often loses the form and keeps its fields
        is_text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"FT")) == "Tx"
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"V")) if is_text else ""
    if raw.FPDFAnnot_GetFormFieldType(form, annotation) in TYPED_FIELDS:
        return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
    return ""


def _string(fill: Callable[[Any, int], int]) -> str:
    size = fill(None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    fill(buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _lay_out(text: str, field: Box, line_height: float) -> Iterator[tuple[str, Box]]:
    width, height = field.x1 - field.x0, field.y1 - field.y0
    if not (width and height):
        return
    line_height = min(line_height, height)
    step = CHARACTER_WIDTH * line_height
    if height < 2.5 * line_height:
        lines, top = [" ".join(text.split())], field.y0 + (height - line_height) / 2
    else:
        wrap = partial(textwrap.wrap, break_long_words=False, break_on_hyphens=False)
        columns = int(width / step) + 1
        lines = [line for paragraph in text.splitlines() for line in wrap(paragraph, columns)]
        top = field.y0
    for line in lines:
        left, advance = field.x0, min(step, width / len(line))
        for word in line.split():
            right = left + advance * len(word)
            yield word, Box(left, top, right, top + line_height)
            left = right + advance / 2
        top += line_height
