"""Pictures of pages."""

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from deepform_dagster.reading.opening import open_sheets
from deepform_dagster.reading.page import Page

Image = NDArray[np.uint8]


def render(pdf_page: pdfium.PdfPage, scale: float) -> Image:
    """The page as displayed, in grey."""
    return np.array(pdf_page.render(scale, grayscale=True).to_numpy())


def render_upright(data: bytes, page: Page, scale: float) -> Image:
    """A grey picture in which a box of `page` lies at its points times `scale`."""
    from deepform_dagster.reading.ocr.deskew import turn

    with open_sheets(data) as sheets, sheets[page.number - 1].load() as pdf_page:
        return turn(render(pdf_page, scale), page.angle)
