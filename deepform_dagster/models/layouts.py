"""Layouts that a model knows by their wording, and what it was taught about each.

Teaching changes only the documents that match a layout, so the rest are read as before.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

from deepform_dagster.models.cells import Sheet
from deepform_dagster.reading.page import Page

SAME_LAYOUT = 0.55  # of its marks; other templates print under a third of them
KEY_CAPTIONS = 3

_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Layout:
    marks: list[str]  # the phrase openings that its first page prints in every document
    later_marks: list[str] = field(default_factory=list)  # the same of its other pages
    fixed_words: list[str] = field(default_factory=list)  # the form's own words, and not values
    kind: str | None = None  # None if no label gave it
    taken_for: list[str] = field(default_factory=list)  # the kinds that the splitter gave it
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # by field, then by cue

    @property
    def is_taught(self) -> bool:
        """A layout that the model's parts were trained on is only recognized."""
        return bool(self.taken_for)

    def share_in(self, openings: frozenset[str]) -> float:
        return len(openings.intersection(self.marks)) / len(self.marks)

    def as_record(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


def matching_layout(layouts: Iterable[Layout], openings: frozenset[str]) -> Layout | None:
    shares = [(layout.share_in(openings), layout) for layout in layouts]
    share, layout = max(shares, key=lambda pair: pair[0], default=(0.0, None))
    return layout if share >= SAME_LAYOUT else None


def openings_of(page: Page) -> frozenset[str]:
    """The first word, and the first two, of each phrase. Captions open phrases."""
    openings = set()
    for start, end in pairwise([*page.phrase_starts.tolist(), len(page.words)]):
        if first := plain_word(page.words[start]):
            openings.add(first)
            if end > start + 1 and (second := plain_word(page.words[start + 1])):
                openings.add(f"{first} {second}")
    return frozenset(opening for opening in openings if len(opening) > 2)


@lru_cache(maxsize=16384)
def plain_word(word: str) -> str:
    """The word in small letters alone. Empty if it holds a digit."""
    return "" if any(map(str.isdigit, word)) else _NOT_LETTERS.sub("", word.casefold())


def layout_key(sheet: Sheet) -> str | None:
    """A short code that first pages share if they print nearly the same captions (a MinHash)."""
    captions = {cell.text for cell in sheet.cells if cell.is_caption}
    hashes = sorted({zlib.crc32(plain_word(caption).encode()) for caption in captions} - {0})
    return f"{zlib.crc32(repr(hashes[:KEY_CAPTIONS]).encode()):08x}" if hashes else None
