"""Dates, amounts and identifiers: parsed and compared in one place.

Filings are American, so 01/02/20 is the second of January.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache

Value = str | date | Decimal

CENT = Decimal("0.01")
YEARS = range(1990, 2070)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:(?:19|20)\d\d|\d\d)"
_DATE = re.compile(
    rf"""(?<![\d/])(?:
        (?P<m1>\d\d?)(?P<mark>[/.-])(?P<d1>\d\d?)(?P=mark)(?P<y1>{_YEAR})
      | (?P<y2>(?:19|20)\d\d)[/.-](?P<m2>\d\d?)[/.-](?P<d2>\d\d?)
      | (?<![a-z])(?P<m3>{_MONTH})[./ -]{{0,2}}(?P<d3>\d\d?)(?:st|nd|rd|th)?
        (?:[,/-]\ ?|\ (?=\d{{4}}))(?P<y3>{_YEAR})(?!,\ ?\d{{4}}\b)
      | (?<![a-z])(?P<d4>\d\d?)[ -]?(?P<m4>{_MONTH})(?:-|,?\ (?=\d{{4}})|(?=\d))(?P<y4>{_YEAR})
    )(?![\d:])""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_SHORT_RANGE = re.compile(
    rf"""(?<![\w/])(?P<first>(?P<month>{_MONTH}\.?\ ?|\d\d?/)\d\d?)
        \ ?(?:-|\N{{EN DASH}}|to|thru|through)\ ?
        (?P<last>(?P<other_month>{_MONTH}\.?\ ?|\d\d?/)?\d\d?(?P<year>,\ ?\d{{4}}|/{_YEAR}))
        (?![\d/])""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# OCR reads a decimal point as a comma or colon and a thousands comma as a period, so the marks
# are told apart by the number of digits that follow them.
_AMOUNT = re.compile(
    r"""(?P<open>\()?(?P<minus>-)?(?P<dollar>\$\ ?)?(?P<inner>[(-])?
        (?P<whole>\d{1,3}(?:[,.]\d{3}){1,3}|\d{1,10}|(?=\.\d\d))
        (?:(?P<point>[.,:])(?P<cents>\d\d?))?
        (?P<close>\))?(?P<credit>-|\ ?CR)?""",
    re.VERBOSE | re.ASCII,
)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def find_dates(text: str) -> Iterator[tuple[date, int, int]]:
    """Each full date in the text, with its start and end offsets."""
    for match in _DATE.finditer(text):
        if day := _date_of(match.group()):
            yield day, match.start(), match.end()


def find_short_ranges(text: str) -> Iterator[tuple[date, int, int]]:
    """As `find_dates`, both ends of each range that gives its year once: `Oct 5-11, 2020`."""
    for match in _SHORT_RANGE.finditer(text):
        if match["month"][0].isdigit() and not match["other_month"]:
            continue  # 09/02-09/07 has no year
        first = _date_of(match["first"] + match["year"])
        last = _date_of(match["last"] if match["other_month"] else match["month"] + match["last"])
        if first and last and first > last and match["other_month"]:  # it runs over New Year
            first = _date_of(f"{first.month}/{first.day}/{first.year - 1}")
        if first and last and first <= last:
            yield first, *match.span("first")
            yield last, *match.span("last")


def parse_date(text: str) -> date | None:
    """The date that the whole text spells, if it spells one."""
    return _date_of(text.strip())


@lru_cache(maxsize=16384)
def _date_of(text: str) -> date | None:
    match = _DATE.fullmatch(text)
    if match is None:
        return None
    style = next(style for style in "1234" if match["y" + style])
    year, month, day = int(match["y" + style]), match["m" + style], int(match["d" + style])
    if year < 100:
        year += 2000 if year + 2000 in YEARS else 1900
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    try:
        return date(year, number, day) if year in YEARS else None
    except ValueError:
        return None


@lru_cache(maxsize=16384)
def parse_amount(text: str) -> Decimal | None:
    """Dollars to the cent. Brackets, a minus sign or CR make a credit, which is negative."""
    match = _AMOUNT.fullmatch(text.strip())
    if match is None or (match["point"] == ":" and not match["dollar"]):  # 10:30 is a time
        return None
    whole = match["whole"].replace(",", "").replace(".", "") or "0"
    amount = Decimal(f"{whole}.{match['cents'] or 0}").quantize(CENT)
    is_bracketed = match["close"] and (match["open"] or match["inner"] == "(")
    is_credit = is_bracketed or match["minus"] or match["inner"] == "-" or match["credit"]
    return -amount if is_credit and amount else amount


def comparable(value: Value | None) -> str:
    """Equal for values that are the same but for case, spacing and punctuation."""
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:.2f}"
    if isinstance(value, date):
        return value.isoformat()
    return _NOT_ALPHANUMERIC.sub("", value.casefold())


def election_year(year: int) -> int:
    """An odd year counts toward the next even one."""
    return year + year % 2


def monday_of(day: date) -> date:
    """The first day of the broadcast week."""
    return day - timedelta(days=day.weekday())
