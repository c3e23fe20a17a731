"""What a page draws besides its text: pictures, and letters turned into outlines."""

import ctypes
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading import native
from deepform_dagster.reading.form_fields import shown_annotations
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.page import Box
from deepform_dagster.reading.pictures import Picture

MAX_PIXELS = 120_000_000

# Shares of the page's area. Station logos take up to 0.025, a rep firm's 0.05.
MIN_PICTURE_SHARE = 0.03
ICON_SHARE = 0.002
PASTED_SHARE = 0.2
SCAN_SHARE = 0.5
# So many small pictures are slices of one, or letters.
MIN_SLICES = 50
# A letter's outline has about 30 segments and a box 5; rounded boxes add up to 300 a page.
MIN_LETTER_SEGMENTS = 10
MIN_OUTLINE_SEGMENTS = 600
MAX_LETTER_HEIGHT = 0.03  # of the page's longer side
LIGHT = 200  # of 255
SEE_THROUGH_ANNOTATIONS = {
    raw.FPDF_ANNOT_LINK,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_POPUP,
    raw.FPDF_ANNOT_TEXT,  # a note's icon, which readers move aside
    raw.FPDF_ANNOT_UNDERLINE,
    raw.FPDF_ANNOT_SQUIGGLY,
    raw.FPDF_ANNOT_STRIKEOUT,
}


class Shape(NamedTuple):
    position: int  # in painting order
    address: int
    box: Box  # on the page as displayed

    @property
    def area(self) -> float:
        return (self.box.x1 - self.box.x0) * (self.box.y1 - self.box.y0)


class Drawing:
    """The objects of a loaded page, those inside form objects included, in painting order."""

    def __init__(self, pdf_page: pdfium.PdfPage) -> None:
        self.pdf_page = pdf_page
        self.frame = Frame.of(pdf_page)
        self.addresses: list[int] = []
        self.kinds = bytearray()
        # Where each run of objects with one parent starts, and the matrix from that to the page.
        self._run_starts: list[int] = []
        self._run_matrices: list[PdfMatrix] = []
        indexes = range(raw.FPDFPage_CountObjects(pdf_page))
        objects = map(native.page_object, repeat(native.reference(pdf_page)), indexes)
        self._add(objects, self.frame.matrix)
        self.pictures = self.shapes(raw.FPDF_PAGEOBJ_IMAGE)
        for picture in self.pictures:
            check_pixels(*pixel_size(picture))

    def of_kind(self, kind: int) -> list[int]:
        if kind not in self.kinds:
            return []
        is_wanted = bytes(kind) + b"\1" + bytes(255 - kind)
        return list(compress(self.addresses, self.kinds.translate(is_wanted)))

    def matrix(self, shape: Shape) -> PdfMatrix:
        """From the object's own coordinates to the page as displayed."""
        run = bisect(self._run_starts, shape.position) - 1
        return _own_matrix(shape.address).multiply(self._run_matrices[run])

    def positions_of(self, addresses: Iterable[int | None]) -> NDArray[np.intp]:
        """In painting order. What is no object counts as painted last of all."""
        last = len(self.addresses)
        return np.fromiter(map(self._positions.get, addresses, repeat(last)), np.intp)

    def shapes(self, kind: int) -> list[Shape]:
        if kind not in self.kinds:
            return []
        positions, boxes = self.paths if kind == raw.FPDF_PAGEOBJ_PATH else self._boxes(kind)
        return [
            Shape(position, self.addresses[position], Box(*box))
            for position, box in zip(positions.tolist(), boxes.tolist(), strict=True)
        ]

    @cached_property
    def paths(self) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Their positions and boxes, since a page has too many to make a `Shape` of each."""
        return self._boxes(raw.FPDF_PAGEOBJ_PATH)

    def share(self, shapes: list[Shape]) -> float:
        return sum(shape.area for shape in shapes) / (self.frame.width * self.frame.height)

    @cached_property
    def large_pictures(self) -> list[Shape]:
        """The pictures, if together they have room for more than a logo."""
        pictures = self.pictures
        if len(pictures) >= MIN_SLICES:
            return pictures
        pictures = [picture for picture in pictures if self.share([picture]) > ICON_SHARE]
        return pictures if self.share(pictures) >= MIN_PICTURE_SHARE else []

    @cached_property
    def outlines(self) -> list[Shape]:
        """The letter-sized paths, if enough of them are as intricate as letters."""
        positions, boxes = self.paths
        limit = MAX_LETTER_HEIGHT * max(self.frame.width, self.frame.height)
        width, height = (boxes[:, 2:] - boxes[:, :2]).T
        thin = np.minimum(width, height)
        is_letter = (thin > 0.05 * limit) & (thin < limit)
        addresses = [self.addresses[position] for position in positions[is_letter].tolist()]
        counts = np.fromiter(map(native.segment_count, addresses), int)
        if counts[counts >= MIN_LETTER_SEGMENTS].sum() < MIN_OUTLINE_SEGMENTS:
            return []
        is_letter[is_letter] = counts >= MIN_LETTER_SEGMENTS
        is_plain = np.maximum(width, height) < limit / 2  # such as "l", "-" and "."
        return list(compress(self.shapes(raw.FPDF_PAGEOBJ_PATH), is_letter | is_plain))

    @cached_property
    def is_scan(self) -> bool:
        return self.share(self.pictures) >= SCAN_SHARE

    @property
    def has_pasted_page(self) -> bool:
        """Whether stamps cover much of it. Viewers keep a pasted picture as a stamp."""
        stamps = [
            Shape(0, 0, self.frame.box(rect))
            for annotation, rect in shown_annotations(self.pdf_page)
            if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STAMP
        ]
        return self.share(stamps) >= PASTED_SHARE

    @cached_property
    def annotations(self) -> list[Shape]:
        """Those that may hide what is under them."""
        return [
            Shape(len(self.addresses), 0, self.frame.box(rect))
            for annotation, rect in shown_annotations(self.pdf_page)
            if raw.FPDFAnnot_GetSubtype(annotation) not in SEE_THROUGH_ANNOTATIONS
        ]

    @cached_property
    def hidden_texts(self) -> list[int]:
        """Text that is invisible or lies under a scan: someone's OCR."""
        texts = self.of_kind(raw.FPDF_PAGEOBJ_TEXT)
        covered_count = 0
        if self.is_scan:
            largest = max(self.pictures, key=lambda picture: picture.area)
            covered_count = self.kinds.count(raw.FPDF_PAGEOBJ_TEXT, 0, largest.position)
        return texts[:covered_count] + [
            text
            for text in texts[covered_count:]
            if native.text_mode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        ]

    @cached_property
    def has_old_ocr(self) -> bool:
        """Whether it shows pictures or outlines, and most of its text, if any, is hidden."""
        if not (self.large_pictures or self.outlines):
            return False
        return 2 * len(self.hidden_texts) >= self.kinds.count(raw.FPDF_PAGEOBJ_TEXT)

    @cached_property
    def sole_scan(self) -> Picture | None:
        """The picture, if the page shows nothing else."""
        is_sole = self.is_scan and len(self.addresses) - len(self.hidden_texts) == 1
        return self._picture(self.pictures[0]) if is_sole and not self.annotations else None

    def damaged_picture(self) -> str | None:
        """Names the first that is large enough to hold text."""
        pictures = [self.sole_scan] if self.sole_scan else map(self._picture, self.large_pictures)
        return next((f"a {each.format} picture" for each in pictures if each.is_damaged), None)

    @contextmanager
    def only(self, shapes: list[Shape]) -> Iterator[None]:
        """Leaves all other objects out of what is rendered meanwhile."""
        others = set(self.addresses).difference(shape.address for shape in shapes)
        native.set_are_drawn(others, False)
        try:
            yield
        finally:
            native.set_are_drawn(others, True)

    def darken_outlines(self) -> None:
        """Makes white letters black, since they are drawn without the band behind them."""
        channels = [ctypes.c_uint() for _ in range(4)]
        for shape in self.outlines:
            path = native.as_object(shape.address)
            raw.FPDFPageObj_GetFillColor(path, *channels)
            if min(channel.value for channel in channels) > LIGHT:
                raw.FPDFPageObj_SetFillColor(path, 0, 0, 0, 255)

    @cached_property
    def _positions(self) -> dict[int | None, int]:
        return dict(zip(self.addresses, range(len(self.addresses)), strict=True))

    def _boxes(self, kind: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The positions of those objects, and the part of the page that each covers."""
        positions = np.flatnonzero(np.frombuffer(self.kinds, np.uint8) == kind)
        rects = native.object_rects(self.of_kind(kind))
        runs = np.searchsorted(self._run_starts, positions, "right") - 1
        matrices = np.array([matrix.get() for matrix in self._run_matrices], np.float32)
        across, down, shift = matrices[runs].T.reshape(3, 2, len(runs))
        x, y = (rects[:2] + rects[2:]) / 2
        width, height = np.abs(rects[2:] - rects[:2]) / 2
        middle = across * x + down * y + shift
        reach = np.abs(across) * width + np.abs(down) * height
        corner = np.array([self.frame.width, self.frame.height] * 2, np.float32)
        return positions, np.minimum(
            np.maximum(np.concatenate([middle - reach, middle + reach]).T, 0), corner
        )

    def _add(self, objects: Iterable[int], matrix: PdfMatrix) -> None:
        addresses = list(objects)
        kinds = bytes(map(native.object_type, addresses))
        start = 0
        while (end := kinds.find(raw.FPDF_PAGEOBJ_FORM, start)) >= 0:
            self._add_run(addresses[start:end], kinds[start:end], matrix)
            form, start = addresses[end], end + 1
            indexes = range(raw.FPDFFormObj_CountObjects(native.as_object(form)))
            inner = map(native.form_object, repeat(form), indexes)
            self._add(inner, _own_matrix(form).multiply(matrix))
        self._add_run(addresses[start:], kinds[start:], matrix)

    def _add_run(self, addresses: list[int], kinds: bytes, matrix: PdfMatrix) -> None:
        self._run_starts.append(len(self.addresses))
        self._run_matrices.append(matrix)
        self.addresses += addresses
        self.kinds += kinds

    def _picture(self, shape: Shape) -> Picture:
        return Picture(pdfium.PdfObject(native.as_object(shape.address), page=self.pdf_page))


def _own_matrix(address: int) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(native.as_object(address), matrix)
    return PdfMatrix.from_raw(matrix)


def box_around(shapes: list[Shape]) -> Box:
    x0, y0, x1, y1 = zip(*(shape.box for shape in shapes), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def pixel_size(picture: Shape) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(native.as_object(picture.address), width, height)
    return width.value, height.value


def check_pixels(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableFileError(
            f"a picture of {width:,.0f} by {height:,.0f} pixels is past the limit of "
            f"{MAX_PIXELS // 10**6} million"
        )
