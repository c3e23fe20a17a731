"""Words by OCR, from a whole page or from the parts of it that its text layer lacks."""

from dataclasses import replace

import numpy as np

from deepform_dagster.reading.covers import Cover, patches_over
from deepform_dagster.reading.drawing import Drawing, box_around
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.images import OCR_SCALE, ocr_scale, page_image, render_region
from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.engine import ImageText, read_image
from deepform_dagster.reading.ocr.ink import blob_boxes
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.reading.typewriting import with_whole_figures
from deepform_dagster.reading.words import blank_page, has_word_in, merge_words

# A confidence of 1 marks a word of the text layer.
MAX_CONFIDENCE = 0.999
MARGINS_POINTS = (-6, -6, 6, 6)
# Logos have up to about 20 letters.
MIN_LETTERS = 30
LETTER_PIXELS = range(4, 50)


def read_scan(drawing: Drawing, number: int) -> Page:
    text = read_image(page_image(drawing))
    frame = Frame.of(drawing.pdf_page, text.angle)
    page = blank_page(number, frame.width, frame.height)
    whole = Box(0, 0, frame.width, frame.height)
    return with_whole_figures(_with_text(replace(page, angle=float(text.angle)), text, whole))


def add_unread_words(page: Page, drawing: Drawing) -> Page:
    """Reads pictures and outlines alone, with the text and rules around them left undrawn."""
    shapes = drawing.large_pictures + drawing.outlines
    drawing.darken_outlines()
    with drawing.only(shapes + patches_over(shapes, drawing)):
        return _add_words_of(box_around(shapes), page, drawing)


def add_cover_words(page: Page, drawing: Drawing, covers: list[Cover]) -> Page:
    """Reads what pictures and stamps show in place of the text that they hide."""
    for shape, _, has_marks in covers:
        frame = Frame.of(drawing.pdf_page, page.angle)
        region = frame.box(drawing.frame.inverse.on_rect(*shape.box))
        if has_marks and not has_word_in(page, region):
            with drawing.only([shape]):
                image = render_region(drawing, frame, region, OCR_SCALE, None, not shape.address)
            page = merge_words(page, _with_text(page, read_image(image, is_upright=True), region))
    return page


def _add_words_of(box: Box, page: Page, drawing: Drawing) -> Page:
    frame = Frame.of(drawing.pdf_page, page.angle)
    scale = ocr_scale(drawing)
    region = frame.box(drawing.frame.inverse.on_rect(*np.add(box, MARGINS_POINTS).tolist()))
    if not drawing.outlines:
        letter_count = _count_letters(render_region(drawing, frame, region, 0.7 * scale))
        if letter_count < MIN_LETTERS:
            return page
        if letter_count > sum(map(len, page.words)):
            return _as_note_on_scan(page, drawing)
    image = render_region(drawing, frame, region, scale, with_annotations=True)
    return merge_words(page, _with_text(page, read_image(image, is_upright=True), region))


def _as_note_on_scan(note: Page, drawing: Drawing) -> Page:
    """Reads the page as a scan and adds the typed note, since the picture decides its turn."""
    scan = read_scan(drawing, note.number)
    if not scan.words:
        return note
    turn = Frame.of(drawing.pdf_page, note.angle).to(Frame.of(drawing.pdf_page, scan.angle))
    boxes = np.array([turn.on_rect(*box) for box in note.boxes.tolist()], np.float32)
    exact = replace(scan, words=note.words, boxes=boxes, confidences=note.confidences)
    return merge_words(exact, scan)


def _count_letters(image: Image) -> int:
    """Letter-sized blots, dark or light, so that a logo costs no OCR."""
    is_dark = image < 170
    edges = (blob_boxes(mask.view(np.uint8))[:, 1::2].tolist() for mask in (is_dark, ~is_dark))
    return max(sum(bottom - top in LETTER_PIXELS for top, bottom in each) for each in edges)


def _with_text(page: Page, text: ImageText, region: Box) -> Page:
    scale = (region.x1 - region.x0) / text.width, (region.y1 - region.y0) / text.height
    boxes = text.boxes * np.tile(scale, 2) + np.tile(region[:2], 2)
    return replace(
        page,
        words=text.words,
        boxes=boxes.astype(np.float32),
        confidences=np.minimum(text.confidences, np.float32(MAX_CONFIDENCE)),
        is_ocr=True,
    )
