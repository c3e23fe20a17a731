"""The many ways to print days of the week: `-TWTF--`, `2-1----`, `M-F`, `Tu-F,M`."""

import re
from functools import lru_cache
from typing import NamedTuple

DAY_NAME = (
    r"(?:m(?:o(?:n(?:day)?)?)?|th(?:u(?:rs?(?:day)?)?)?|t(?:u(?:es?(?:day)?)?)?"
    r"|w(?:e(?:d(?:nesday)?)?)?|f(?:r(?:i(?:day)?)?)?|su(?:n(?:day)?)?|s(?:a(?:t(?:urday)?)?)?)"
)
_NAME_OR_DASH = re.compile(rf"{DAY_NAME}|-", re.IGNORECASE)
_STARTS = {"m": 0, "t": 1, "w": 2, "th": 3, "f": 4, "s": 5, "su": 6}
_FIRST_COUNTS = re.compile(r"(\d{1,6})-+")  # from Monday, however many dashes OCR saw
_DAY_COUNT = re.compile(rf"\b({DAY_NAME})[-=](\d\d?)(?=,|$)", re.IGNORECASE)
_COUNT_DAY = re.compile(rf"(?:^|, )(\d\d?) ({DAY_NAME})(?= ?,|$)", re.IGNORECASE)
_SPACED_MARKS = re.compile(r"(?:[-\dMTWFSXYN][ ,]?){6}[-\dMTWFSXYN]")
_SEVEN_MARKS = re.compile(r"[-.\dMTWRFSUXYN]{7}", re.IGNORECASE)


class Days(NamedTuple):
    """Monday to Sunday: the spots on each day if `is_counted`, else 1 where spots may air."""

    marks: tuple[int, ...]
    is_counted: bool = False

    def starting_on(self, weekday: int) -> "Days":
        """Gives the days meant, where the first mark is not Monday's."""
        return self._replace(marks=self.marks[-weekday:] + self.marks[:-weekday])


def weekday_of(name: str, previous: int | None = None) -> int:
    """Numbers a day from Monday, 0. A lone T or S is the first such day after `previous`."""
    name = name.lower()
    day = _STARTS.get(name[:2], _STARTS[name[0]])
    if len(name) == 1 and previous is not None and previous >= day:
        return {1: 3, 5: 6}.get(day, day)
    return day


def parse_mask(text: str) -> Days | None:
    """Reads a mark for each day, with dashes for days off. None if OCR has lost count of them."""
    text = text.replace(" ", "")
    if counts := _FIRST_COUNTS.fullmatch(text):
        text = counts[1].ljust(7, "-")
    if _SEVEN_MARKS.fullmatch(text):
        marks = (int(mark) if mark.isdigit() else int(mark not in "-.Nn") for mark in text)
        return Days(tuple(marks), is_counted=not any(map(str.isalpha, text)))
    return None if any(map(str.isdigit, text)) else parse_names(text.replace("-", ""))


def parse_names(text: str) -> Days | None:
    """Reads days by name, where a dash means "through" as in `M-F`."""
    marks = [0] * 7
    previous, is_run = None, False
    for name in _NAME_OR_DASH.findall(text):
        if name == "-":
            is_run = True
            continue
        day = weekday_of(name, previous)
        if is_run and previous is not None:
            day = 6 if name in "Ss" else day
            for step in range((day - previous) % 7):
                marks[(previous + step) % 7] = 1
        marks[day] = 1
        previous, is_run = day, False
    return Days(tuple(marks)) if any(marks) else None


@lru_cache(maxsize=1024)
def parse_counts(text: str) -> Days | None:
    """Reads the spots on each day from a list, `M-2,W-1` or `2 M, 1 W`, or from seven marks."""
    if _SPACED_MARKS.fullmatch(text):
        return parse_mask(text.replace(",", ""))
    pairs = _DAY_COUNT.findall(text) or [pair[::-1] for pair in _COUNT_DAY.findall(text)]
    counts = {weekday_of(name): int(count) for name, count in pairs}
    return Days(tuple(counts.get(day, 0) for day in range(7)), is_counted=True) if counts else None
