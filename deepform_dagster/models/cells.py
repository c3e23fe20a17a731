"""A page as cells: captions and values, each with the traits that models see."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.lexicon import BIT, CONCEPTS, bits, concepts_in
from deepform_dagster.models.mentions import BAND, CALL_SIGN, PHONE, Mention, figures_in
from deepform_dagster.reading.page import Page
from deepform_dagster.values import parse_date

_PATTERNS = {
    "is_phone": PHONE,
    "is_address": re.compile(r"^\d{1,5} +[A-Z\d][\w.]* +\w|[A-Z]{2},? +\d{5}\b|\bBo?x \d|BOX \d"),
    "is_time": re.compile(r"\d ?[AaPp][Mm]?\b|\d:\d\d"),
    "is_city_line": re.compile(r"[A-Za-z][,.]? +[A-Z][A-Za-z][,.]? +\d{5}(?:-\d{4})?$"),
}
TRAITS = (
    *CONCEPTS,
    *_PATTERNS,
    *("is_caption", "is_text", "has_colon", "has_date", "has_two_dates", "has_amount"),
    *("has_identifier", "starts_with_call_sign", "is_upper", "has_slashes", "is_unfinished"),
    *("has_call_sign", "has_band", "is_web_address", "has_unknown_words"),
)
TRAIT = {name: index for index, name in enumerate(TRAITS)}
TRAIT_BYTES = -(-len(TRAITS) // 8)

SCRAP_CONFIDENCE, SCRAP_LETTERS = 0.7, 3
LONGEST_CAPTION = 4  # words
WIDEST_SCANNED_SPACE = 0.9  # in line heights
_DIGIT = re.compile(r"\d")
# A phone number, or a city's line: "ID" there is Idaho, and no caption.
_UNBROKEN = re.compile(r"(?:\(\d{3}\) \d{3}[.-]\d{4}|[A-Za-z], [A-Z]{2} \d{5}(?:-\d{4})?)$")
_WEB_ADDRESS = re.compile(r"\w@\w|www\.|\.(?:com|net|org)\b")
_SHAPE = str.maketrans("0123456789", "9" * 10)
_NAME_CAPTIONS = bits("advertiser", "candidate", "agency", "addressee", "name", "product_line")
_UNFINISHED = re.compile(r"(?:[,/&-]|\b(?:for|of|and|the|to))$", re.IGNORECASE)
_CONNECTORS = {"-", "to", "thru", "through", "/", "cr", "cr.", "\N{EN DASH}"}


class Cell(NamedTuple):
    text: str
    word_count: int
    traits: bytes  # a bit for each of TRAITS
    is_caption: bool
    is_rule: bool  # a typed line, or a blank to fill in
    shape: str  # equal for the cells of one column of a table
    figures: tuple[Mention, ...]

    def has(self, trait: str) -> bool:
        byte, bit = divmod(TRAIT[trait], 8)
        return bool(self.traits[byte] >> bit & 1)


@dataclass(frozen=True)
class Sheet:
    """A page's cells, top to bottom."""

    page: Page
    cells: list[Cell]
    first_words: list[int]
    boxes: NDArray[np.float32]  # in line heights, so that scale does not matter
    traits: NDArray[np.uint8]  # cell by trait


def sheet_of(page: Page) -> Sheet:
    words, is_ocr = page.words, page.is_ocr
    cells = [
        cell
        for start, end in pairwise([*_phrase_starts(page), len(words)])
        for cell in _cells_of(" ".join(words[start:end]), is_ocr)
    ]
    counts = np.array([cell.word_count for cell in cells], dtype=np.intp)
    lasts = np.cumsum(counts) - 1
    firsts = lasts - counts + 1
    boxes = page.boxes[firsts]
    boxes[:, 2] = page.boxes[lasts, 2]
    boxes /= page.line_height
    order = np.lexsort((boxes[:, 0], np.round(boxes[:, 1] + boxes[:, 3])))
    order = order[np.array([not cell.is_rule for cell in cells], dtype=bool)[order]]
    if is_ocr and cells:  # logos and handwriting leave scraps that would crowd out the header
        is_legible = np.maximum.reduceat(page.confidences, firsts) > SCRAP_CONFIDENCE
        is_legible |= np.array([len(c.text) > SCRAP_LETTERS or "9" in c.shape for c in cells])
        order = order[is_legible[order]]
    cells = [cells[index] for index in order.tolist()]
    packed = np.frombuffer(b"".join([cell.traits for cell in cells]), dtype=np.uint8)
    traits = np.unpackbits(
        packed.reshape(-1, TRAIT_BYTES), axis=1, count=len(TRAITS), bitorder="little"
    )
    return Sheet(page, cells, firsts[order].tolist(), boxes[order], traits)


def _phrase_starts(page: Page) -> list[int]:
    """Gives where phrases start. OCR's boxes hug the ink, so a space may look like a gap."""
    starts: list[int] = page.phrase_starts.tolist()
    if not page.is_ocr:
        return starts
    before, after = page.boxes[page.phrase_starts - 1], page.boxes[page.phrase_starts]
    gaps, drops = (after[:, :2] - before[:, [2, 1]]).T / page.line_height
    is_close = ((gaps > 0) & (gaps < WIDEST_SCANNED_SPACE) & (np.abs(drops) < 0.3)).tolist()
    return starts[:1] + [
        start
        for start, is_near in zip(starts[1:], is_close[1:], strict=True)
        if not (is_near and _are_one_caption(*page.words[start - 1 : start + 1]))
    ]


def _are_one_caption(first: str, second: str) -> bool:
    is_letter_spaced = len(first + second) == 2 and (first + second).isalpha()
    are_captions = _role(first, True)[1] and _role(second, True)[1]
    return is_letter_spaced or (are_captions and first[-1] != ":")


@lru_cache(maxsize=65536)
def _cells_of(phrase: str, is_ocr: bool) -> tuple[Cell, ...]:
    """Parts a phrase where a caption meets a value: tight forms leave only a space there."""
    if " " not in phrase:
        return (_cell(phrase, is_ocr),)
    words = phrase.split(" ")
    cells, start = [], 0
    for index in range(1, len(words)):
        if _is_boundary(words, start, index, is_ocr):
            cells.append(_cell(" ".join(words[start:index]), is_ocr))
            start = index
    return (*cells, _cell(" ".join(words[start:]), is_ocr))


def _is_boundary(words: list[str], start: int, index: int, is_ocr: bool) -> bool:
    before, after = words[index - 1], words[index]
    if after[:1].isdigit() and _UNBROKEN.search(" ".join(words[max(index - 2, 0) : index + 1])):
        return False
    is_figure_before, is_caption_before = _role(before, is_ocr)
    is_figure_after, is_caption_after = _role(after, is_ocr)
    if is_figure_before:
        is_house_number = index == 1 and before.isdigit() and len(before) < 6 and len(words) > 2
        is_ended = is_caption_after or before[0] == "$"
        return is_ended and not is_house_number and after.lower() not in _CONNECTORS
    if before[-1] == ":" or before.endswith("..."):
        return concepts_in(" ".join(words[start:index]), is_ocr).caption_share > 0
    if before == "#" and after.isdigit():
        return True
    if before[0] == "(" and before[1:2].isdigit() and index - start > 1:
        return True  # an account code ends a name
    if is_caption_after:
        is_new_caption = after[-1] == ":" and not is_caption_before
        return is_new_caption and index - start > 1
    if not is_caption_before:
        return after[0] == "$" and before != "$"
    if is_figure_after or index - start > LONGEST_CAPTION:
        return is_figure_after
    concepts, caption_share, _ = concepts_in(" ".join(words[start:index]), is_ocr)
    is_whole_caption = caption_share == 1 and after.lower().rstrip(":") != "to"
    return bool(concepts & _NAME_CAPTIONS) and is_whole_caption


@lru_cache(maxsize=65536)
def _role(word: str, is_ocr: bool) -> tuple[bool, bool]:
    """Tells whether the word is a figure, and whether it is a caption's word."""
    digits = len(_DIGIT.findall(word))
    is_year = digits == len(word) == 4 and word.startswith("20")
    if (digits > 3 and not is_year) or (digits and (word[0] == "$" or parse_date(word))):
        return True, False
    return False, concepts_in(word, is_ocr).caption_share > 0.6 and word != "$"


@lru_cache(maxsize=65536)
def _cell(text: str, is_ocr: bool) -> Cell:
    shape = text.translate(_SHAPE)
    figures = tuple(figures_in(text)) if "99" in shape or "$9" in shape else ()
    types = tuple([figure.type for figure in figures])
    traits, is_caption = _traits_of(shape, types, is_ocr)
    is_rule = (len(text) > 3 and not text.strip("_-=.* ")) or not text.strip("()| ")
    return Cell(text, text.count(" ") + 1, traits, is_caption, is_rule, shape, figures)


@lru_cache(maxsize=65536)
def _traits_of(shape: str, figures: tuple[str, ...], is_ocr: bool) -> tuple[bytes, bool]:
    """Gives the traits, and whether it is a caption. A table's cells share a few shapes."""
    concepts, caption_share, unknown_words = concepts_in(shape, is_ocr)
    has_digits = "9" in shape
    has_colon = shape.endswith((":", "#", "..."))
    is_firm = unknown_words and concepts & BIT["agency_trade"]  # "Acme Buying Service"
    is_caption = not figures and (has_colon or (caption_share > 0.6 and not is_firm))
    call_sign = CALL_SIGN.search(shape)
    flags = (
        *[has_digits and pattern.search(shape) for pattern in _PATTERNS.values()],
        is_caption,
        not is_caption and not figures and shape.lower() != shape.upper(),
        has_colon,
        "date" in figures,
        figures.count("date") > 1,
        "amount" in figures,
        "identifier" in figures,
        call_sign and call_sign.start() == 0,
        shape.isupper(),
        shape.count("/") > 1 and not figures,
        _UNFINISHED.search(shape[-4:]),
        call_sign,
        call_sign and BAND.search(shape),
        "." in shape and _WEB_ADDRESS.search(shape),
        unknown_words,
    )
    for index, flag in enumerate(flags, len(CONCEPTS)):
        if flag:
            concepts |= 1 << index
    return concepts.to_bytes(TRAIT_BYTES, "little"), is_caption
