"""The second reader: one region, enlarged and read by Tesseract.

A page of fonts or layers is drawn by Poppler, so that the mistakes differ from the first reading's
there too. A plain scan has the same pixels in any renderer, and PDFium enlarges them much faster.
"""

import io
import math

import cv2
import numpy as np
import pypdfium2 as pdfium

from deepform_dagster.errors import DeepformError
from deepform_dagster.misreadings import mend
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.images import render_region
from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.opening import OpenPage, open_pages
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.workers import report_progress

TIMEOUT_SECONDS = 30
LINE_PIXELS = 44
MAX_SIDE_PIXELS = 4000
BORDER_PIXELS = 12
INSTALL = "install it with `apt install {}` or `brew install {}`"


def read_region(data: bytes, page: Page, box: Box) -> str:
    """The words in `box`, joined by single spaces."""
    report_progress()
    height = box.y1 - box.y0
    if min(height, box.x1 - box.x0) <= 0:
        return ""
    is_one_line = height < 2 * page.line_height or (not page.words and height < 24)
    line_height = height if is_one_line else max(page.line_height, 8.0)
    margin = 0.3 * line_height
    region = Box(box.x0 - margin, box.y0 - margin / 4, box.x1 + margin, box.y1 + margin / 4)
    scale = min(LINE_PIXELS / line_height, MAX_SIDE_PIXELS / max(box.x1 - box.x0, height))
    image = _enlarged(data, page, region, scale)
    return _recognize(_without_rules(image, line_height * scale), is_one_line)


def _enlarged(data: bytes, page: Page, region: Box, scale: float) -> Image:
    with open_pages(data) as sources, sources[page.number - 1].load() as pdf_page:
        drawing, upright = Drawing(pdf_page), Frame.of(pdf_page, page.angle)
        if drawing.sole_scan:
            return render_region(drawing, upright, region, scale)
        excerpt = _region_as_pdf(sources[page.number - 1], drawing.frame, upright, region, scale)
    return _draw(excerpt)


def _region_as_pdf(
    source: OpenPage, shown: Frame, upright: Frame, region: Box, scale: float
) -> bytes:
    """A PDF whose one page is the region, upright, at a point for each pixel wanted."""
    with pdfium.PdfDocument.new() as excerpt:
        content = source.document.page_as_xobject(source.position, excerpt).as_pageobject()
        # The copy lies as the page is displayed, with its origin at the bottom left.
        matrix = pdfium.PdfMatrix(1, 0, 0, -1, 0, shown.height).multiply(shown.to(upright))
        content.set_matrix(matrix.translate(-region.x0, -region.y1).scale(scale, -scale))
        sides = (region.x1 - region.x0, region.y1 - region.y0)
        only_page = excerpt.new_page(*(math.ceil(side * scale) for side in sides))
        only_page.insert_obj(content)
        only_page.gen_content()
        file = io.BytesIO()
        excerpt.save(file)
    return file.getvalue()


def _draw(pdf: bytes) -> Image:
    from pdf2image import convert_from_bytes, exceptions

    try:
        [picture] = convert_from_bytes(pdf, dpi=72, grayscale=True, timeout=TIMEOUT_SECONDS)
    except (exceptions.PDFInfoNotInstalledError, FileNotFoundError) as error:
        advice = INSTALL.format("poppler-utils", "poppler")
        raise DeepformError(f"Poppler is missing; {advice}") from error
    except exceptions.PDFPopplerTimeoutError as error:
        raise TimeoutError(f"Poppler timed out after {TIMEOUT_SECONDS} seconds") from error
    return np.array(picture)


def _without_rules(image: Image, line_pixels: float) -> Image:
    """Erases the sides of boxes, which Tesseract takes for letters."""
    is_ink = cv2.threshold(image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    paper = int(np.median(image))
    for shape in (1, round(1.5 * line_pixels)), (round(1.05 * line_pixels), 1):
        rules = cv2.morphologyEx(is_ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,))
        image[cv2.dilate(rules, np.ones((3, 3), np.uint8)) > 0] = paper
    return np.pad(image, BORDER_PIXELS, constant_values=paper)


def _recognize(image: Image, is_one_line: bool) -> str:
    import pytesseract

    config = f"--psm {7 if is_one_line else 6} -c tessedit_do_invert=0"
    try:
        text = pytesseract.image_to_string(image, config=config, timeout=TIMEOUT_SECONDS)
    except pytesseract.TesseractNotFoundError as error:
        advice = INSTALL.format("tesseract-ocr", "tesseract")
        raise DeepformError(f"Tesseract is missing; {advice}") from error
    except pytesseract.TesseractError as error:
        raise DeepformError(f"Tesseract failed: {error.message}") from error
    except RuntimeError as error:
        raise TimeoutError(f"Tesseract timed out after {TIMEOUT_SECONDS} seconds") from error
    return " ".join(map(mend, text.split()))
