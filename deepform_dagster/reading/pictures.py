"""A picture's own pixels, and the damage that PDFium would draw as blank paper or noise."""

import io
import re
from functools import cached_property

import cv2
import numpy as np
import pypdfium2 as pdfium
import simplejpeg
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image

FORMATS = {
    "DCTDecode": "JPEG",
    "JPXDecode": "JPEG 2000",
    "CCITTFaxDecode": "fax",
    "JBIG2Decode": "JBIG2",
}
# libjpeg's other complaints are about headers, which scanners often get slightly wrong.
JPEG_DAMAGE = re.compile(
    r"remature end|bad \w+ code|(?:found|Unsupported) marker|file structure|Bogus"
    r"|(\d+) extraneous bytes before marker 0xd\d"
)
JPEG_END = b"\xff\xd9"
FAX_LINE_END_ZEROS = 11
FAX_TRIAL_ROWS = 32
# A region of unknown length runs on to an end mark and the number of its rows.
JBIG2_UNKNOWN_LENGTH = 0xFFFFFFFF
JBIG2_REGION_HEADER = 22
JBIG2_ENDS = re.compile(rb"(\xff\xac|\0\0)\0\0..", re.DOTALL)


class Picture:
    def __init__(self, image: pdfium.PdfImage) -> None:
        self.image = image
        self.format = FORMATS.get("".join(image.get_filters(skip_simple=True)))
        self._jpeg_complaint = ""

    @cached_property
    def pixels(self) -> Image:
        """Gray. Raises `PdfiumError` if they cannot be decoded at all."""
        if self.format == "JPEG":
            try:  # decoding only the brightness is faster
                return np.asarray(simplejpeg.decode_jpeg(self._data, "gray")[:, :, 0])
            except ValueError as error:
                self._jpeg_complaint = str(error)
        return gray(self.image.get_bitmap())

    @property
    def is_damaged(self) -> bool:
        """A picture of no format here is a plain stream, which `integrity` checks."""
        if self.format is None:
            return False
        if self.format == "JPEG 2000":  # too slow to decode for a check
            return JPEG_END not in self._data
        try:
            pixels = self.pixels
        except pdfium.PdfiumError:
            return True
        if self.format == "fax":
            return _is_fax_damaged(self._data, pixels)
        if self.format == "JBIG2":
            return _is_jbig2_cut(self._data) or _ends_in_noise(pixels)
        return _is_jpeg_damaged(self._data, self._jpeg_complaint)

    @cached_property
    def _data(self) -> bytes:
        return bytes(self.image.get_data(decode_simple=True))


def gray(bitmap: pdfium.PdfBitmap) -> Image:
    """A copy, since the bitmap's memory goes with it."""
    pixels = bitmap.to_numpy()
    if pixels.ndim == 2:
        return np.array(pixels)
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))


def _is_jpeg_damaged(data: bytes, complaint: str) -> bool:
    """A decoder that has lost its place runs out of data, or has more left than padding."""
    if not (damage := JPEG_DAMAGE.search(complaint)):
        return False
    return not (damage[1] and data.rpartition(JPEG_END)[0].endswith(bytes(int(damage[1]))))


def _is_fax_damaged(data: bytes, pixels: Image) -> bool:
    """Fax data has no checksum, and PDFium does not say which of its codings a picture has."""
    if int.from_bytes(data[:2]) >> (16 - FAX_LINE_END_ZEROS) == 0:
        # Group 3, which marks each row.
        ones = np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8)))
        return int((np.diff(ones, prepend=-1) > FAX_LINE_END_ZEROS).sum()) < len(pixels)
    # Group 4 has one way to code any pixels, so sound data is what its pixels would be coded as.
    bits = np.packbits(pixels > 127, axis=1)
    for ink in ~bits, bits:
        if data.startswith(_as_group_4(ink[:FAX_TRIAL_ROWS], pixels.shape[1])):
            return not data.startswith(_as_group_4(ink, pixels.shape[1]))
    return _ends_in_noise(pixels)


def _as_group_4(bits: NDArray[np.uint8], width: int) -> bytes:
    """Without the last four bytes, which hold an end mark that PDFs may leave out."""
    from PIL import Image as Pillow
    from PIL import TiffImagePlugin as Tiff

    file = io.BytesIO()
    picture = Pillow.frombytes("1", (width, len(bits)), bits.tobytes())
    picture.save(file, "TIFF", compression="group4", strip_size=bits.size)
    file.seek(0)
    tags = Tiff.TiffImageFile(file).tag_v2
    [start], [size] = tags[Tiff.STRIPOFFSETS], tags[Tiff.STRIPBYTECOUNTS]
    return file.getvalue()[start : start + size - 4]


def _is_jbig2_cut(data: bytes) -> bool:
    """Follows the segments' headers (ITU-T T.88, 7.2), each of which gives a length."""
    position = 0
    while len(header := data[position : position + 9]) == 9:
        number, flags, referred = int.from_bytes(header[:4]), header[4], header[5] >> 5
        position += 6
        if referred == 7:
            referred = int.from_bytes(header[5:]) % 2**29
            position += 3 + (referred + 8) // 8
        position += referred * (1 if number <= 2**8 else 2 if number <= 2**16 else 4)
        position += 4 if flags & 0x40 else 1
        length = int.from_bytes(data[position : position + 4])
        if length == JBIG2_UNKNOWN_LENGTH:
            return JBIG2_ENDS.search(data, position + JBIG2_REGION_HEADER) is None
        position += 4 + length
    return position > len(data)


def _ends_in_noise(pixels: Image) -> bool:
    """A decoder that has lost its place draws noise or streaks from there to the last row."""
    is_dark = pixels[-max(len(pixels) // 30, 1) :] < 128
    changes = (is_dark[:, 1:] != is_dark[:, :-1]).sum(axis=1)
    return bool(0.25 < is_dark.mean() < 0.75 and changes.min() > 0.02 * pixels.shape[1])
