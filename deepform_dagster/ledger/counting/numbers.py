"""Order and invoice numbers, as people print them and OCR reads them."""

import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from deepform_dagster.misreadings import as_digits
from deepform_dagster.values import comparable

# Stations put the name of the rep's system, or zeros, in front of the rep's number.
_PREFIX = re.compile(r"^(?:[a-z]{2,4}(?=\d{6,}$))?0*")
_REVISION = re.compile(r"(?<=\d{4})(?: ?[/|] ?\d\d?|[ -]*R(?:EV)?[ .]*\d?\d?)$", re.IGNORECASE)
_REISSUE = re.compile(r"(?<=\d)[ (-]*(?P<mark>r\d?|(?:rev|re-?[ib]|corr)[a-z]*[ .]*\d?|[a-h])\)?$")
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_SLASH_AS_DIGIT = re.compile(r"[17]\d?\d?")


def number_key(printed: str | None) -> str:
    """Gives one key for all spellings of an order number, and none for `0` or `TBD`."""
    if not printed or printed.isdecimal():
        return (printed or "").lstrip("0")
    key = _PREFIX.sub("", comparable(_REVISION.sub("", printed.strip())))
    return as_digits(key) if any(map(str.isdigit, key)) else ""


@lru_cache(maxsize=4096)
def invoice_key(printed: str | None) -> str:
    """Gives one key for `507337-1`, `507337-01` and the reissues `507337-1R` and `507337-1B`."""
    text = _PADDING.sub("", (printed or "").strip().lower())
    return as_digits(comparable(_REISSUE.sub("", text)))


def reissue_mark(invoice_num: str | None) -> str:
    """Gives what a reissue adds to an invoice's number. A later one sorts higher."""
    found = _REISSUE.search((invoice_num or "").strip().lower())
    return comparable(found["mark"]) if found else ""


def is_variant(one: str | None, other: str | None) -> bool:
    """Tells whether one invoice's number is the other's with a mark that is not understood."""
    short, long = sorted((re.findall(r"[1-9]\d*", each or "") for each in (one, other)), key=len)
    return bool(short) and short == long[: len(short)] and (short == long or len(short) > 1)


def billed_order(invoice_num: str | None) -> str:
    """Gives the order that an invoice's number names: 507337-1 bills order 507337."""
    return number_key((invoice_num or "").rpartition("-")[0])


def may_be_one_issuers(one: str, other: str) -> bool:
    """Tells whether one party may have issued both numbers.

    A rep's numbers are long, and seldom as long as those of the station.
    """
    return len(one) == len(other) or max(len(one), len(other)) < 7


def is_misreading(one: str, other: str) -> bool:
    """Tells whether they are a digit apart, but not at the end, like orders entered together."""
    short, long = sorted((one, other), key=len)
    if len(short) < 5:
        return False
    if long.startswith(short) and _SLASH_AS_DIGIT.fullmatch(long, len(short)):
        return True  # of `Contract / Revision`
    return Levenshtein.distance(short, long) == 1 and not are_neighbors(short, long)


def are_neighbors(one: str, other: str) -> bool:
    """Tells whether they differ in one of their last two digits only."""
    return (
        len(one) == len(other) and one[:-2] == other[:-2] and Levenshtein.distance(one, other) == 1
    )
