"""A page's words and boxes from its text layer, in as few calls to PDFium as possible."""

import ctypes
from collections import deque
from contextlib import closing
from itertools import repeat

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.reading.page import Page

_get_box = ctypes.PYFUNCTYPE(ctypes.c_int)(
    ctypes.cast(raw.FPDFText_GetLooseCharBox, ctypes.c_void_p).value
)
_get_box.argtypes = None
_CHUNK = 4096
_scratch = (ctypes.c_float * (4 * _CHUNK))()
_slots = [ctypes.byref(_scratch, 16 * slot) for slot in range(_CHUNK)]
_rects = np.frombuffer(_scratch, np.float32).reshape(-1, 4)


def read_text_layer(pdf_page, number):
    with closing(pdf_page.get_textpage()) as text_page:
        count = text_page.count_chars()
        codes = np.zeros(count + 1, np.uint16)
        got = raw.FPDFText_GetText(
            text_page, 0, count, codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
        )
        codes = codes[:count]
        if got - 1 != count:
            codes = np.array(
                [min(raw.FPDFText_GetUnicode(text_page, i), 0xFFFD) for i in range(count)],
                np.uint16,
            )
        codes[(codes == 2) | (codes == 0xFFFE) | (codes == 0xAD)] = 45
        codes[
            (codes < 32)
            | (codes == 0xA0)
            | (codes == 0x85)
            | ((codes >= 0x2000) & (codes <= 0x200B))
        ] = 32
        inked = np.flatnonzero(codes != 32)
        handle = ctypes.byref(text_page.raw.contents)
        rects = np.empty((len(inked), 4), np.float32)
        for start in range(0, len(inked), _CHUNK):
            part = inked[start : start + _CHUNK].tolist()
            deque(map(_get_box, repeat(handle), part, _slots), 0)
            rects[start : start + len(part)] = _rects[: len(part)]
        shown = pdf_page.get_rotation()
        turn = shown
        if len(inked):
            angles = [
                round(raw.FPDFText_GetCharAngle(text_page, i) / (np.pi / 2)) % 4
                for i in inked[:: len(inked) // 9 + 1].tolist()
            ]
            turn = -90 * max(angles, key=angles.count) % 360
    left, bottom, right, top = pdf_page.get_bbox()
    width, height = right - left, top - bottom
    b = np.column_stack(
        [rects[:, 0] - left, top - rects[:, 1], rects[:, 2] - left, top - rects[:, 3]]
    )
    for _ in range(turn // 90):
        b = np.column_stack([height - b[:, 3], b[:, 0], height - b[:, 1], b[:, 2]])
        width, height = height, width
    if not len(b):
        return Page(number, width, height, [], b, np.ones(0, np.float32))
    h = b[1:, 3] - b[1:, 1]
    gap = b[1:, 0] - b[:-1, 2]
    is_start = np.ones(len(b), bool)
    is_start[1:] = (
        (np.diff(inked) > 1)
        | (gap > 0.25 * h)
        | (b[1:, 0] < b[:-1, 0] - 0.1 * h)
        | (np.abs(np.diff(b[:, 3])) > 0.5 * h)
    )
    starts = np.flatnonzero(is_start)
    boxes = np.hstack(
        [np.minimum.reduceat(b[:, :2], starts), np.maximum.reduceat(b[:, 2:], starts)]
    )
    words = (
        np.insert(codes[inked], starts[1:], 32).tobytes().decode("utf-16-le", "replace").split(" ")
    )
    return Page(
        number,
        width,
        height,
        words,
        boxes,
        np.ones(len(words), np.float32),
        angle=float((turn - shown) % 360),
    )
