"""Gray pictures of pages: a scan's own pixels where they can be had, else a rendering."""

import math

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from deepform_dagster.reading.drawing import Drawing, Shape, box_around, check_pixels, pixel_size
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.ocr.deskew import Image, turn
from deepform_dagster.reading.opening import open_pages
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.reading.pictures import gray

OCR_SCALE = 200 / 72
# Page sizes are often not true sizes, so scales are bounded by a letter page's pixels.
LONG_SIDE_AT_200_DPI = 2200
SHORT_SIDE_AT_400_DPI = 3400


def render_upright(data: bytes, page: Page, scale: float) -> Image:
    """A gray picture in which a box of `page` lies at its points times `scale`."""
    with open_pages(data) as sources, sources[page.number - 1].load() as pdf_page:
        return turn(render(pdf_page, scale), page.angle)


def render(pdf_page: pdfium.PdfPage, scale: float) -> Image:
    """The page as displayed."""
    check_pixels(*(side * scale for side in pdf_page.get_size()))
    # `grayscale` would convert each picture before reducing it, and the cache keep them all.
    bitmap = pdf_page.render(scale, force_bitmap_format=raw.FPDFBitmap_Gray, limit_image_cache=True)
    return gray(bitmap)


def render_region(
    drawing: Drawing,
    frame: Frame,
    region: Box,
    scale: float,
    backdrop: int | None = None,
    with_annotations: bool = False,
) -> Image:
    """A part of the page as it lies in `frame`, on white paper or on a backdrop of that shade."""
    width, height = (math.ceil(side * scale) for side in np.subtract(region[2:], region[:2]))
    check_pixels(width, height)
    # Without an alpha channel, PDFium blends as if the paper were white.
    layout = raw.FPDFBitmap_Gray if backdrop is None else raw.FPDFBitmap_BGRA
    paper = 255 if backdrop is None else backdrop
    bitmap = pdfium.PdfBitmap.new_native(width, height, layout)
    bitmap.fill_rect((paper, paper, paper, 255), 0, 0, width, height)
    matrix = drawing.frame.to(frame).translate(-region.x0, -region.y0).scale(scale, scale).to_raw()
    clip = raw.FS_RECTF(0, 0, width, height)
    flags = raw.FPDF_GRAYSCALE | raw.FPDF_ANNOT * with_annotations
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, drawing.pdf_page, matrix, clip, flags)
    return gray(bitmap)


def ocr_scale(drawing: Drawing) -> float:
    """Pixels to the point: 200 to the inch, or more where a sharp scan was shrunk to fit."""
    short, long = sorted([drawing.frame.width, drawing.frame.height])
    usual = min(max(OCR_SCALE, LONG_SIDE_AT_200_DPI / long), LONG_SIDE_AT_200_DPI / short)
    if not drawing.large_pictures:
        return usual
    x0, y0, x1, y1 = box_around(drawing.large_pictures)
    sharpest = max(_own_scale(drawing, picture) for picture in drawing.large_pictures)
    return min(
        max(usual, min(sharpest, LONG_SIDE_AT_200_DPI / max(x1 - x0, y1 - y0, 1))), 2 * usual
    )


def page_image(drawing: Drawing) -> Image:
    """The whole page as displayed, for OCR."""
    if drawing.sole_scan:
        pixels = drawing.sole_scan.pixels
        # A mask or an inverted picture comes out dark; only rendering shows it as it is meant.
        if pixels[::16, ::16].mean() > 128:
            return _place(drawing, drawing.pictures[0], pixels)
    return render(drawing.pdf_page, ocr_scale(drawing))


def _own_scale(drawing: Drawing, picture: Shape) -> float:
    matrix, (width, height) = drawing.matrix(picture), pixel_size(picture)
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return max(width / across, height / down) if across and down else 0.0


def _place(drawing: Drawing, picture: Shape, pixels: Image) -> Image:
    """Turns, stretches and shifts a picture's pixels to where the page shows them."""
    own_scale = _own_scale(drawing, picture)
    short_side = own_scale * min(drawing.frame.width, drawing.frame.height)
    scale = own_scale / math.ceil(short_side / SHORT_SIDE_AT_400_DPI)
    if scale < own_scale:
        smaller = [math.ceil(side * scale / own_scale) for side in pixels.shape[::-1]]
        pixels = np.asarray(cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA))
    size = round(drawing.frame.width * scale), round(drawing.frame.height * scale)
    check_pixels(*size)
    height, width = pixels.shape
    from_pixels = PdfMatrix(1 / width, 0, 0, -1 / height, 0.5 / width, 1 - 0.5 / height)
    to_page = from_pixels.multiply(drawing.matrix(picture)).scale(scale, scale)
    matrix = np.reshape(to_page.translate(-0.5, -0.5).get(), (3, 2)).T
    # Moving by whole pixels keeps them sharp.
    whole = matrix.round()
    if np.allclose(matrix[:, :2], whole[:, :2], rtol=0, atol=1e-3):
        matrix = whole
        if size == (width, height) and np.array_equal(matrix, np.eye(2, 3)):
            return pixels
    return np.asarray(cv2.warpAffine(pixels, matrix, size, borderValue=(255,)))
