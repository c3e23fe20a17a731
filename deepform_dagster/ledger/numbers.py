"""Order and invoice numbers, as people print them and OCR reads them."""

import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from deepform_dagster.values import comparable

# Stations put the name of the rep's system, or zeros, in front of the rep's number.
_PREFIX = re.compile(r"^(?:[a-z]{2,4}(?=\d{6,}$))?0*")
_REVISION = re.compile(r"(?<=\d{4})(?: ?[/|] ?\d\d?|[ -]*R(?:EV)?[ .]*\d?\d?)$", re.IGNORECASE)
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_LOOKALIKES = str.maketrans("oil", "011")
_SLASH_AS_DIGIT = re.compile(r"[17]\d?\d?")


def number_key(printed: str | None) -> str:
    """Equal for spellings of one order number. Empty for placeholders such as `0` or `TBD`."""
    if not printed or printed.isdecimal():
        return (printed or "").lstrip("0")
    key = _PREFIX.sub("", comparable(_REVISION.sub("", printed.strip())))
    return key.translate(_LOOKALIKES) if any(map(str.isdigit, key)) else ""


@lru_cache(maxsize=4096)
def invoice_key(printed: str | None) -> str:
    """The same for `507337-1`, `507337-01` and its reissue `507337-1R`."""
    text = _PADDING.sub("", (printed or "").strip().lower())
    return comparable(re.sub(r"(?<=\d)[ -]*r(?:ev)?$", "", text)).translate(_LOOKALIKES)


def billed_order(invoice_num: str | None) -> str:
    """507337-1 is the first invoice of order 507337."""
    return number_key((invoice_num or "").rpartition("-")[0])


def may_be_one_issuers(one: str, other: str) -> bool:
    """A rep's numbers are long, and seldom as long as those of the station."""
    return len(one) == len(other) or max(len(one), len(other)) < 7


def is_misreading(one: str, other: str) -> bool:
    """They differ by one digit, but not at the end, as those of orders entered together do."""
    short, long = sorted((one, other), key=len)
    if len(short) < 5:
        return False
    if long.startswith(short) and _SLASH_AS_DIGIT.fullmatch(long, len(short)):
        return True  # of `Contract / Revision`
    are_neighbours = len(short) == len(long) and short[:-2] == long[:-2]
    return Levenshtein.distance(short, long) == 1 and not are_neighbours
