"""Makes a PDF look as if it had been printed and scanned."""

import io

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter


def scan(
    pdf: bytes,
    *,
    rotation: int = 0,
    skew: float = 0.0,
    dpi: int = 200,
    noise: float = 0.0,
    is_bilevel: bool = False,
    seed: int = 0,
) -> bytes:
    """Makes a PDF of pictures of the pages, with no text layer.

    `rotation` (a multiple of 90) and `skew` are degrees counterclockwise, so their sum is the angle
    that turns a page upright again. `noise` runs from 0 (clean) to 1 (a poor fax).
    """
    rng = np.random.default_rng(seed)
    pictures = []
    with pdfium.PdfDocument(pdf) as document:
        for page in document:
            picture = page.render(scale=dpi / 72, grayscale=True).to_pil().convert("L")
            picture = picture.rotate(skew, Image.Resampling.BILINEAR, fillcolor=255)
            picture = picture.rotate(rotation, expand=True)
            if noise:
                picture = _worn(picture, noise, dpi, rng)
            if is_bilevel:
                picture = picture.point(lambda gray: 255 * (gray > 160), "1")
            pictures.append(picture)
    file = io.BytesIO()
    pictures[0].save(
        file,
        "PDF",
        save_all=True,
        append_images=pictures[1:],
        resolution=dpi,
        creationDate=None,  # so that the same scan has the same bytes
        modDate=None,
    )
    return file.getvalue()


def _worn(picture: Image.Image, noise: float, dpi: int, rng: np.random.Generator) -> Image.Image:
    gray = np.asarray(picture.filter(ImageFilter.GaussianBlur(noise * dpi / 220)), np.float32)
    gray += rng.standard_normal(gray.shape, np.float32) * 24 * noise
    gray.flat[rng.integers(gray.size, size=int(gray.size * noise / 2000))] = 0
    return Image.fromarray(gray.clip(0, 255).astype(np.uint8))
