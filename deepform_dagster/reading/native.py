"""The PDFium functions that run once per character or object, bound for speed.

pypdfium2's bindings convert every argument and release the interpreter, which costs several times
more than these functions do. Objects are passed around as plain addresses.
"""

import ctypes
from collections import deque
from collections.abc import Callable
from ctypes import c_int, c_void_p
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray


def _bind(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    bound: Any = ctypes.PYFUNCTYPE(result, *arguments)(ctypes.cast(function, c_void_p).value or 0)
    bound.argtypes = arguments or None  # without them, integers and `reference`s pass unchecked
    return bound  # type: ignore[no-any-return]


page_object = _bind(raw.FPDFPage_GetObject, c_void_p)
form_object = _bind(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, ctypes.c_ulong)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, c_void_p)
segment_count = _bind(raw.FPDFPath_CountSegments, c_int, c_void_p)
text_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
set_is_drawn = _bind(raw.FPDFPageObj_SetIsActive, c_int, c_void_p, c_int)
character_object = _bind(raw.FPDFText_GetTextObject, c_void_p)
_character_rect = _bind(raw.FPDFText_GetLooseCharBox, c_int)

_BATCH = 2048
_rects = (ctypes.c_float * (4 * _BATCH))()
_rect_references = [ctypes.byref(_rects, 16 * index) for index in range(_BATCH)]


def reference(helper: Any) -> Any:
    """A pypdfium2 page or text page, as the first argument of the functions above."""
    return ctypes.byref(helper.raw.contents)


def as_object(address: int) -> Any:
    """An object's address, as an argument of pypdfium2's own bindings."""
    return ctypes.cast(address, raw.FPDF_PAGEOBJECT)


def character_rects(text_page: Any, indexes: NDArray[np.intp]) -> NDArray[np.float32]:
    """Left, top, right and bottom, each a row, of the line-high cells of characters."""
    rects = np.empty((4, len(indexes)), np.float32)
    filled = np.ctypeslib.as_array(_rects).reshape(-1, 4).T
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH].tolist()
        deque(map(_character_rect, repeat(reference(text_page)), batch, _rect_references), 0)
        rects[:, start : start + len(batch)] = filled[:, : len(batch)]
    return rects
