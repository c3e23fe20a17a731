"""How a generated document looks: every choice of layout and wording, drawn from one seed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, TypeVar

from deepform_dagster.samples.words import word_lists

T = TypeVar("T")

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DATES = [
    *["{m:02}/{d:02}/{yy:02}", "{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m}/{d}/{yy:02}"] * 3,
    "{m:02}-{d:02}-{y}",
    "{m:02}-{d:02}-{yy:02}",
    "{y}-{m:02}-{d:02}",
    "{mon}{d:02}/{yy:02}",
    "{mon} {d:02}/{yy:02}",
    "{mon} {d}, {y}",
    "{month} {d}, {y}",
    "{d:02}-{mon}-{yy:02}",
    "{d:02}-{mon}-{y}",
]
_AMOUNTS = ["${:,.2f}"] * 5 + ["{:,.2f}", "{:,.2f}", "{:.2f}", "${:.2f}", "$ {:,.2f}"]


@dataclass(frozen=True)
class Style:
    """A set of choices, each fixed by the seed and its name, so that one style is one template.

    Without a seed, each choice is its first option: a plain, mainstream form. `fixed` sets
    choices by name, as in `{"schedule": "weekly_grid"}`.
    """

    seed: int | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)

    def pick(self, name: str, options: Sequence[T]) -> T:
        chosen: T = self.fixed.get(name, options[int(self.place(name) * len(options))])
        return chosen

    def usually(self, name: str, chance: float) -> bool:
        """Makes a choice that is true in the plain style."""
        return bool(self.fixed.get(name, self.place(name) < chance))

    def sometimes(self, name: str, chance: float) -> bool:
        """Makes a choice that is false in the plain style."""
        return bool(self.fixed.get(name, self.place(name) > 1 - chance))

    def place(self, name: str) -> float:
        """Gives this choice's number, from 0 up to 1."""
        return 0.0 if self.seed is None else _fraction(self.seed, name)

    def wording(self, group: str, name: str) -> str:
        return self.cased(self.pick(f"{group}.{name}", word_lists("wordings")[group][name]))

    def caption(self, name: str) -> str:
        return self.wording("caption", name)

    def cased(self, text: str) -> str:
        return text.upper() if self.sometimes("capitals", 0.25) else text

    @cached_property
    def colon(self) -> str:
        return self.pick("colon", [*[":"] * 12, *[""] * 7, "....."])

    def day(self, day: date, *, is_in_table: bool = False) -> str:
        pattern = self.pick("date", _DATES)
        if is_in_table and " " in pattern:
            pattern = _DATES[0]
        month = self.cased(MONTHS[day.month - 1])
        return pattern.format(
            y=day.year, yy=day.year % 100, m=day.month, d=day.day, month=month, mon=month[:3]
        )

    def period(self, start: date, end: date, *, is_in_table: bool = False) -> str:
        first, last = (self.day(day, is_in_table=is_in_table) for day in (start, end))
        if not is_in_table and self.sometimes("year once", 0.08):
            first = re.sub(r"(?<=\d)(?:/|, )\d+$", "", first)
        joint = self.pick("period", [" - ", " - ", " - ", "-", "-", " to ", " thru "])
        return first + (" to " if "-" in first else joint) + last

    def money(self, amount: Decimal) -> str:
        text = self.pick("amount", _AMOUNTS).format(abs(amount))
        if self.sometimes("whole dollars", 0.12):
            text = text.removesuffix(".00")
        return (
            self.pick("credit", ["({})", "({})", "-{}", "{} CR"]).format(text)
            if amount < 0
            else text
        )

    def clock(self, hour: int, minute: int = 0) -> str:
        pattern = self.pick(
            "clock", ["{h}:{m:02}{p}M", "{h}:{m:02} {p}M", "{h}:{m:02}{q}", "{H:02}:{m:02}"]
        )
        half = "AP"[hour % 24 // 12]
        return pattern.format(H=hour, h=(hour - 1) % 12 + 1, m=minute, p=half, q=half.lower())


PLAIN = Style()


@lru_cache(maxsize=4096)
def _fraction(seed: int, name: str) -> float:
    return int.from_bytes(blake2b(f"{seed} {name}".encode(), digest_size=4).digest()) / 2**32
