"""A header's candidates that are not figures: names, stations, products, estimates, revisions."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models import mentions
from deepform_dagster.models.cells import TRAIT, Cell
from deepform_dagster.models.mentions import Candidate, Mention
from deepform_dagster.models.surroundings import SLOTS
from deepform_dagster.schema.fields import ValueType

HEADER_CELLS, FOOTER_CELLS = 130, 8  # where names are looked for, from a page's top and bottom
_LEFT, _BELOW, _RIGHT, _LEFT_OF_BELOW = map(
    SLOTS.index, ("left", "below", "right", "left_of_below")
)
_CAPTION_SLOTS = [SLOTS.index(slot) for slot in ("own", "left", "above")]
_NO_NAME = [
    TRAIT[trait]
    for trait in ("is_phone", "is_city_line", "has_date", "has_amount", "is_web_address")
]


def header_candidates(
    cells: list[Cell],
    boxes: NDArray[np.float32],
    traits: NDArray[np.uint8],
    slots: NDArray[np.intp],
) -> Iterator[Candidate]:
    """Takes one page's cells, and gives candidates that count cells from that page's first."""
    padded = np.concatenate([traits, np.zeros_like(traits[:1])])

    def near(*concepts: str, among: list[int] | slice = _CAPTION_SLOTS) -> list[int]:
        is_named = padded[:, [TRAIT[concept] for concept in concepts]].any(axis=1)
        return np.flatnonzero(is_named[slots[:HEADER_CELLS, among]].any(axis=1)).tolist()

    flow = _Flow(cells, boxes, slots)
    yield from _names_and_stations(flow, traits, near("advertiser", "agency", among=[_LEFT]))
    for index in near("syscode", "zone"):
        yield from (Candidate(each, (index,)) for each in _syscodes_in(cells[index]))
    for index in near("revision", among=slice(-1)):
        if "9" in cells[index].shape and "$" not in cells[index].shape:
            yield from (Candidate(e, (index,)) for e in mentions.revisions_in(cells[index].text))
    for index in near("product", among=_CAPTION_SLOTS[1:]):
        yield from flow.texts_from(index, "product")
    for index in near("estimate"):
        yield from flow.texts_from(index, "estimate")
        yield from (Candidate(e, (index,)) for e in mentions.estimates_in(cells[index].text))


def _names_and_stations(
    flow: "_Flow", traits: NDArray[np.uint8], after_party: list[int]
) -> Iterator[Candidate]:
    """`after_party` has the cells that follow the caption of an advertiser or an agency."""
    is_figure = traits[:, _NO_NAME].any(axis=1).tolist()
    has_call_sign = traits[:, TRAIT["has_call_sign"]].tolist()
    for index, cell in enumerate(flow.cells):
        is_margin = index < HEADER_CELLS or index >= len(flow.cells) - FOOTER_CELLS
        if (is_margin and not cell.is_caption) or has_call_sign[index]:
            yield from (Candidate(each, (index,)) for each in _stations_in(cell.text))
        # After a party's caption, a name may be all of caption words, or hold a date.
        is_plain = not cell.is_caption and not (is_figure[index] and cell.word_count < 5)
        if is_margin and (is_plain or (index in after_party and cell.text[-1] not in ":#")):
            yield from flow.names_from(index)


class _Flow:
    """Where a cell's text may go on: after a wide space, or on the line below. 0 is nowhere."""

    def __init__(
        self, cells: list[Cell], boxes: NDArray[np.float32], slots: NDArray[np.intp]
    ) -> None:
        x0, y0, _, _ = np.concatenate([boxes, np.full_like(boxes[:1], np.inf)]).T
        is_open = np.array([cell.text[-1] not in ":#" for cell in cells] + [False])
        below, right = slots[:, _BELOW], slots[:, _RIGHT]
        indents, gaps = x0[below] - boxes[:, 0], x0[right] - boxes[:, 2]
        # A line that is set further down continues this one only if it has no caption of its own.
        left = slots[:, _LEFT]
        is_caption = np.array([cell.is_caption for cell in cells] + [False])
        reach = np.where(is_caption[left] & ~is_caption[slots[:, _LEFT_OF_BELOW]], 1.9, 1.5)
        can_wrap = (y0[below] - boxes[:, 1] < reach) & (indents > -8) & (indents < 1.5)
        self.cells = cells
        self.next_line: list[int] = np.where(can_wrap & is_open[below], below, 0).tolist()
        is_close = (gaps > 0) & (gaps < 1.5) & is_open[right]
        self.next_part: list[int] = np.where(is_close, right, 0).tolist()

    def names_from(self, index: int) -> Iterator[Candidate]:
        text = self.cells[index].text
        second = self.next_line[index]
        rests = [(self.next_part[index],), (second,), (second, second and self.next_line[second])]
        rests = [rest for rest in rests if all(rest) and not _ends_a_name(self.cells[rest[-1]])]
        for mention in _names_in(text):
            yield Candidate(mention, (index,))
            for rest in rests if mention.end == len(text) else ():
                if name := _joined_name(self._joined(text[mention.start :], rest)):
                    joined = mention._replace(value=name.value, key=name.key)
                    yield Candidate(joined, (index, *rest))

    def texts_from(self, index: int, value_type: ValueType) -> Iterator[Candidate]:
        """Gives a box's content as printed. Dates and numbers in it have parted it into cells."""
        text = self.cells[index].text
        if text[-1] in ":#" or not any(map(str.isalnum, text)):
            return
        rests: list[tuple[int, ...]] = [()]
        while len(rests) < 4 and (part := self.next_part[(index, *rests[-1])[-1]]):
            rests.append((*rests[-1], part))
        if value_type == "product" and (second := self.next_line[index]):
            rests.append((*rests[-1], second))
            if third := self.next_line[second]:
                rests.append((*rests[-1], third))
        for rest in rests:
            mention = mentions.whole_text(value_type, self._joined(text, rest), len(text))
            yield Candidate(mention, (index, *rest))

    def _joined(self, start: str, rest: tuple[int, ...]) -> str:
        return " ".join([start, *[self.cells[cell].text for cell in rest]])


def _ends_a_name(cell: Cell) -> bool:
    return cell.has("is_city_line") or (cell.has("has_date") and cell.word_count < 4)


def _syscodes_in(cell: Cell) -> Iterator[Mention]:
    is_date = any(figure.type == "date" for figure in cell.figures)
    return iter(()) if is_date or "9999" not in cell.shape else mentions.syscodes_in(cell.text)


@lru_cache(maxsize=32768)
def _names_in(text: str) -> tuple[Mention, ...]:
    return tuple(mentions.names_in(text))


@lru_cache(maxsize=32768)
def _stations_in(text: str) -> tuple[Mention, ...]:
    return tuple(mentions.stations_in(text))


_joined_name = lru_cache(maxsize=16384)(mentions.name_in)
