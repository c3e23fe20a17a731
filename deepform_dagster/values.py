"""The one lexer: dates, times, amounts and identifiers are found, parsed and compared here.

The patterns in capitals are for building larger ones; compile them to ignore case.
Filings are American, so 01/02/20 is the second of January.
"""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache

Value = str | date | Decimal

CENT = Decimal("0.01")
YEARS = range(1990, 2070)
NO_YEAR = 1904  # a leap year, which a date printed without a year has until it is given its own
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:(?:19|20)\d\d|\d\d)"
_DATE = re.compile(
    rf"""(?<![\d/])(?:
        (?P<m1>\d\d?)(?P<mark>[/.-])(?P<d1>\d\d?)(?P=mark)(?P<y1>{_YEAR})
      | (?P<y2>(?:19|20)\d\d)[/.-](?P<m2>\d\d?)[/.-](?P<d2>\d\d?)
      | (?<![a-z])(?P<m3>{MONTH})[./ -]{{0,2}}(?P<d3>\d\d?)(?:st|nd|rd|th)?
        (?:[,/-]\ ?|\ (?=\d{{4}}))(?P<y3>{_YEAR})(?!,\ ?\d{{4}}\b)
      | (?<![a-z])(?P<d4>\d\d?)[ -]?(?P<m4>{MONTH})(?:-|,?\ (?=\d{{4}})|(?=\d))(?P<y4>{_YEAR})
    )(?![\d:])""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_SHORT_RANGE = re.compile(
    rf"""(?<![\w/])(?P<first>(?P<month>{MONTH}\.?\ ?|\d\d?/)\d\d?)
        \ ?(?:-|\N{{EN DASH}}|to|thru|through)\ ?
        (?P<last>(?P<other_month>{MONTH}\.?\ ?|\d\d?/)?\d\d?(?P<year>,\ ?\d{{4}}|/{_YEAR}))
        (?![\d/])""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
DAY_WITHOUT_YEAR = rf"(?:[01]?\d/[0-3]?\d|{MONTH}\.?[ -]?[0-3]?\d|[0-3]?\d-?{MONTH}|[01]\d-[0-3]\d)"

CLOCK = r"[012]?\d(?:[:.]?[0-5]\d){0,2}"
_MERIDIEM = r"(?:\ ?[apx]\.?m\.?|[apnmx]|\ [ap](?![\w+-]|\ week))"  # XM and X are after midnight
TIME = rf"(?:{CLOCK}{_MERIDIEM}|[012]?\d(?::[0-5]\d){{1,2}}|(?:12\ ?)?(?:noon|mid(?:night)?))"
SLOT = rf"(?:{TIME}\ ?(?:-|\u2013|to)\ ?(?:{TIME}|(?:(?<=-)|(?=\d+:)){CLOCK})|{CLOCK}\ ?-\ ?{TIME})"
_TIME_PARTS = re.compile(
    r"(?:(?P<hour>\d\d??)(?:[:.]?(?P<minute>[0-5]\d))?(?:[:.]?[0-5]\d)?)?"
    r" ?(?:(?P<half>[apnmx])[a-z.]*)?",
    re.ASCII,
)
_SLOT_DASH = re.compile(r" ?(?:-|\u2013|to) ?")
_NOON, _DAY_MINUTES = 12 * 60, 24 * 60

AMOUNT = (
    r"\(?-?(?:\$\ ?\(?-?[\d.,:]*\d(?:\ ,\d{3}(?:\.\d\d)?)?|\d[\d,.]*[.,]\d{2,3}(?![\d%]))\)?"
    r"(?:-$|\ ?cr\b)?"
)
_AMOUNT_IN_TEXT = re.compile(AMOUNT, re.IGNORECASE)
# OCR reads a decimal point as a comma or colon and a thousands comma as a period, so the marks
# are told apart by the number of digits that follow them.
_AMOUNT = re.compile(
    r"""(?P<open>\()?(?P<minus>-)?(?P<dollar>\$\ ?)?(?P<inner>[(-])?
        (?P<whole>\d{1,3}(?:[,.]\d{3}){1,3}|\d{1,10}|(?=\.\d\d))
        (?:(?P<point>[.,:])(?P<cents>\d\d?))?
        (?P<close>\))?(?P<credit>-|\ ?cr\.?)?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_THOUSANDS_SPACE = re.compile(r"(?<=\d) (?=,?\d{3}\b)")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def find_dates(text: str) -> Iterator[tuple[date, int, int]]:
    """Gives each full date in the text, with its start and end offsets."""
    for match in _DATE.finditer(text):
        if day := _date_of(match.group()):
            yield day, match.start(), match.end()


def find_short_ranges(text: str) -> Iterator[tuple[date, int, int]]:
    """Gives both ends of each range that has its year once: `Oct 5-11, 2020`."""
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
    """Reads the date that the whole text spells, if it spells one."""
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


def parse_day_without_year(text: str) -> date | None:
    """Reads a date such as `10/5` or `Oct 5`, in the year `NO_YEAR`."""
    day = parse_date(f"{text}/2020") or parse_date(f"{text}-2020")
    return day and day.replace(year=NO_YEAR)


@lru_cache(maxsize=16384)
def parse_time(text: str) -> time | None:
    """Reads a time of day, to the minute. Without AM or PM it is on the 24-hour clock."""
    minutes = _minutes(text)
    return _time_at(minutes[0]) if minutes else None


@lru_cache(maxsize=16384)
def parse_slot(text: str) -> tuple[time, time] | None:
    """Reads a slot's start and end. An end without AM or PM (`11-1p`) makes the shorter slot."""
    start_text, _, end_text = _SLOT_DASH.sub("-", text.lower()).partition("-")
    starts, ends = _minutes(start_text), _minutes(end_text)
    if not starts or not ends:
        return None
    is_by_24_hours = not any(map(str.isalpha, start_text + end_text))
    if is_by_24_hours or len(starts) == len(ends):
        return _time_at(starts[0]), _time_at(ends[0])
    pairs = ((start, end) for start in starts for end in ends)
    start, end = min(pairs, key=lambda pair: (pair[1] - pair[0] - 1) % _DAY_MINUTES)
    return _time_at(start), _time_at(end)


def _minutes(text: str) -> list[int]:
    """Gives the minutes after midnight that a time could mean, by the 24-hour clock first."""
    match = _TIME_PARTS.fullmatch(text.strip().lower())
    if match is None or not (match["hour"] or match["half"] in ("n", "m")):
        return []
    hour, half = int(match["hour"] or 12), match["half"]
    minutes = hour * 60 + int(match["minute"] or 0)
    if hour >= 30:  # a broadcast day's clock runs on past 24:00
        return []
    if not half or hour > 12:
        return [minutes, minutes + _NOON] if 0 < hour <= 12 else [minutes]
    return [minutes % _NOON + _NOON * (half in "pn")]


def _time_at(minutes: int) -> time:
    return time(*divmod(minutes % _DAY_MINUTES, 60))


def find_amounts(text: str) -> Iterator[tuple[Decimal, int, int]]:
    """Gives each amount that has a dollar sign, cents or thousands, with its offsets."""
    for match in _AMOUNT_IN_TEXT.finditer(text):
        if (amount := parse_amount(match.group())) is not None:
            yield amount, match.start(), match.end()


@lru_cache(maxsize=16384)
def parse_amount(text: str) -> Decimal | None:
    """Reads dollars to the cent. Brackets, a minus sign or CR make a credit, which is negative."""
    match = _AMOUNT.fullmatch(_THOUSANDS_SPACE.sub("", text.strip()).replace("\N{MINUS SIGN}", "-"))
    if match is None or (match["point"] == ":" and not match["dollar"]):  # 10:30 is a time
        return None
    whole = match["whole"].replace(",", "").replace(".", "") or "0"
    amount = Decimal(f"{whole}.{match['cents'] or 0}").quantize(CENT)
    is_bracketed = match["close"] and (match["open"] or match["inner"] == "(")
    is_credit = is_bracketed or match["minus"] or match["inner"] == "-" or match["credit"]
    return -amount if is_credit and amount else amount


def comparable(value: Value | None) -> str:
    """Gives a key that is equal for values that differ only in case, spacing and punctuation."""
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:.2f}"
    if isinstance(value, date):
        return value.isoformat()
    return _NOT_ALPHANUMERIC.sub("", value.casefold())


def election_year(year: int) -> int:
    """Gives the election that a year counts toward: its own if even, else the next year's."""
    return year + year % 2


def monday_of(day: date) -> date:
    """Gives the first day of the broadcast week."""
    return day - timedelta(days=day.weekday())
