"""A header's candidates that are not figures: names, stations, products, estimates, revisions."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models import mentions
from deepform_dagster.models.cells import TRAIT, Cell
from deepform_dagster.models.mentions import Candidate, Mention
from deepform_dagster.models.surroundings import SLOTS
from deepform_dagster.reading.page import PHRASE_GAP
from deepform_dagster.schema.fields import ValueType

HEADER_CELLS, FOOTER_CELLS = 130, 8  # where names are looked for, from a page's top and bottom
_LEFT, _BELOW, _RIGHT, _LEFT_OF_BELOW = map(
    SLOTS.index, ("left", "below", "right", "left_of_below")
)
_CAPTION_SLOTS = [SLOTS.index(slot) for slot in ("own", "left", "above")]
LONGEST_NAME = 16  # words
TABLE_ROW_CELLS = 4  # more on a row under a table's head make it a line of the schedule


def header_candidates(
    cells: list[Cell],
    boxes: NDArray[np.float32],
    traits: NDArray[np.uint8],
    slots: NDArray[np.intp],
    table_signs: NDArray[np.float32],
) -> Iterator[Candidate]:
    """Takes one page's cells, and gives candidates that count cells from that page's first."""
    padded = np.concatenate([traits, np.zeros_like(traits[:1])]) > 0

    def has(*any_of: str) -> NDArray[np.bool_]:
        return np.asarray(padded[:, [TRAIT[trait] for trait in any_of]].any(axis=1))

    def near(*concepts: str, among: list[int] | slice = _CAPTION_SLOTS) -> list[int]:
        return np.flatnonzero(has(*concepts)[slots[:HEADER_CELLS, among]].any(axis=1)).tolist()

    flow = _Flow(cells, boxes, slots)
    is_margin = np.ones(len(cells), dtype=np.bool_)
    is_margin[HEADER_CELLS:-FOOTER_CELLS] = False
    is_value = is_margin & ~has("is_caption")[:-1]
    for index in np.flatnonzero(is_value | has("has_call_sign")[:-1]).tolist():
        yield from (Candidate(each, (index,)) for each in _stations_in(cells[index].text))
    for index in np.flatnonzero(is_margin & _may_be_name(cells, has, slots, table_signs)).tolist():
        yield from flow.names_from(index)
    for index in near("syscode", "zone"):
        yield from (Candidate(each, (index,)) for each in _syscodes_in(cells[index]))
    for index in near("revision", among=slice(-1)):
        yield from (Candidate(each, (index,)) for each in _revisions_in(cells[index]))
    for index in near("product_line", among=_CAPTION_SLOTS[1:]):
        yield from flow.texts_from(index, "product")
    for index in near("estimate"):
        yield from flow.texts_from(index, "estimate")
        yield from (Candidate(e, (index,)) for e in mentions.estimates_in(cells[index].text))


def _may_be_name(
    cells: list[Cell],
    has: Callable[..., NDArray[np.bool_]],
    slots: NDArray[np.intp],
    table_signs: NDArray[np.float32],
) -> NDArray[np.bool_]:
    """Rules out the form's own words, figures, addresses and the schedule's lines.

    Beside a party's caption almost anything can be a name, so there little is ruled out.
    """
    words = np.array([cell.word_count for cell in cells])
    is_figure = has("is_phone", "is_city_line", "has_date", "has_amount", "is_web_address")[:-1]
    is_value = ~has("is_caption")[:-1] & ~(is_figure & (words < 5))
    _, cells_in_row, _, rows_under_head = table_signs.T
    is_scheduled = has("is_time")[:-1] | ((rows_under_head > 0) & (cells_in_row > TABLE_ROW_CELLS))
    is_over_city = has("is_city_line")[slots[:, _BELOW]]
    is_street = has("is_address")[:-1] & (has("street")[:-1] | is_over_city)
    is_likely = has("has_unknown_words")[:-1] & ~is_street
    is_likely &= ~is_scheduled | has("politics", "agency_trade")[:-1]
    by_party = has("advertiser", "agency", "addressee")[slots[:, _CAPTION_SLOTS[1:]]].any(axis=1)
    after_party = has("advertiser", "agency")[slots[:, _LEFT]] & ~has("has_colon")[:-1]
    return np.asarray((is_value & (is_likely | by_party)) | after_party)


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
        self.runs_on: list[bool] = (is_close & (gaps < PHRASE_GAP) & ~is_caption[right]).tolist()

    def names_from(self, index: int) -> Iterator[Candidate]:
        text = self.cells[index].text
        second = self.next_line[index]
        rests = [(self.next_part[index],), (second,), (second, second and self.next_line[second])]
        rests = [rest for rest in rests if all(rest) and not _ends_a_name(self.cells[rest[-1]])]
        rests = [rest for rest in rests if self.cells[rest[0]].shape != self.cells[index].shape]
        for mention in _names_in(text):
            yield Candidate(mention, (index,))
            for rest in rests if mention.end == len(text) else ():
                whole = self._joined(text[mention.start :], rest)
                if _is_short(whole) and (name := _joined_name(whole)):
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
        if value_type == "product":  # it is all of its box, so it does not end inside a phrase
            rests[:-1] = [rest for rest in rests[:-1] if not self.runs_on[(index, *rest)[-1]]]
        for rest in rests:
            mention = mentions.whole_text(value_type, self._joined(text, rest), len(text))
            yield Candidate(mention, (index, *rest))

    def _joined(self, start: str, rest: tuple[int, ...]) -> str:
        return " ".join([start, *[self.cells[cell].text for cell in rest]])


def _ends_a_name(cell: Cell) -> bool:
    is_address = cell.has("is_city_line") or (cell.has("is_address") and cell.has("street"))
    is_address |= cell.is_caption and cell.has("address")
    return is_address or (cell.has("has_date") and cell.word_count < 4)


def _is_short(name: str) -> bool:
    return name.count(" ") < LONGEST_NAME


def _revisions_in(cell: Cell) -> Iterator[Mention]:
    has_number = "9" in cell.shape and "$" not in cell.shape
    return mentions.revisions_in(cell.text) if has_number else iter(())


def _syscodes_in(cell: Cell) -> Iterator[Mention]:
    is_date = any(figure.type == "date" for figure in cell.figures)
    return iter(()) if is_date or "9999" not in cell.shape else mentions.syscodes_in(cell.text)


@lru_cache(maxsize=32768)
def _names_in(text: str) -> tuple[Mention, ...]:
    return tuple(name for name in mentions.names_in(text) if _is_short(str(name.value)))


@lru_cache(maxsize=32768)
def _stations_in(text: str) -> tuple[Mention, ...]:
    return tuple(mentions.stations_in(text))


_joined_name = lru_cache(maxsize=16384)(mentions.name_in)
