"""The PDFium functions that run once per character or object, bound for speed.

pypdfium2's bindings convert every argument and release the interpreter, which costs several times
more than these functions do. Objects are passed around as plain addresses.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Collection, Iterable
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
_set_is_drawn = _bind(raw.FPDFPageObj_SetIsActive, c_int, c_void_p, c_int)
_character_object = _bind(raw.FPDFText_GetTextObject, c_void_p)
_draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, *[c_void_p] * 3)
_pen_width = _bind(raw.FPDFPageObj_GetStrokeWidth, c_int, c_void_p, c_void_p)
_object_rect = _bind(raw.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)
_character_rect = _bind(raw.FPDFText_GetLooseCharBox, c_int)

_fill = c_int()
_fill_reference = ctypes.byref(_fill)
_BATCH = 2048
_rects = (ctypes.c_float * (4 * _BATCH))()
_rect_rows = np.ctypeslib.as_array(_rects).reshape(-1, 4).T
_edges = [[ctypes.byref(_rects, 16 * row + 4 * edge) for row in range(_BATCH)] for edge in range(4)]


def reference(helper: Any) -> Any:
    """A pypdfium2 page or text page, as the first argument of the functions above."""
    return ctypes.byref(helper.raw.contents)


def as_object(address: int) -> Any:
    """An object's address, as an argument of pypdfium2's own bindings."""
    return ctypes.cast(address, raw.FPDF_PAGEOBJECT)


def paints_area(path: int, least_width: float) -> bool:
    """Whether a path is filled, or drawn with a pen wider than that."""
    _draw_mode(path, _fill_reference, _edges[0][0])
    _pen_width(path, _edges[0][0])
    return bool(_fill.value or _rects[0] > least_width)


def set_are_drawn(addresses: Iterable[int], are_drawn: bool) -> None:
    """An object that is not drawn is left out of renderings and of the page's text."""
    deque(map(_set_is_drawn, addresses, repeat(are_drawn)), 0)


def remove(addresses: Collection[int]) -> None:
    """Takes objects off the loaded page. PDFium's search for repeated text still sees those
    that are only not drawn, so they are moved away as well."""
    set_are_drawn(addresses, False)
    for address in addresses:
        raw.FPDFPageObj_Transform(as_object(address), 1, 0, 0, 1, -1e6, -1e6)


def character_objects(text_page: Any, indexes: NDArray[np.intp]) -> NDArray[np.object_]:
    """The address of the text object that draws each character, or None."""
    found = map(_character_object, repeat(reference(text_page)), indexes.tolist())
    return np.fromiter(found, object, len(indexes))


def character_rects(text_page: Any, indexes: NDArray[np.intp]) -> NDArray[np.float32]:
    """Left, top, right and bottom, each a row, of the line-high cells of characters."""
    page = repeat(reference(text_page))
    return _filled(lambda batch: map(_character_rect, page, batch, _edges[0]), indexes.tolist())


def object_rects(addresses: list[int]) -> NDArray[np.float32]:
    """Left, bottom, right and top, each a row, in the coordinates of each object's parent."""
    return _filled(lambda batch: map(_object_rect, batch, *_edges), addresses)


def _filled(calls: Callable[[list[int]], Iterable[int]], items: list[int]) -> NDArray[np.float32]:
    rects = np.empty((4, len(items)), np.float32)
    for start in range(0, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        deque(calls(batch), 0)
        rects[:, start : start + len(batch)] = _rect_rows[:, : len(batch)]
    return rects
