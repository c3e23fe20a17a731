"""The typed values that a piece of text could be stating."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from deepform_dagster.models.lexicon import concepts_in
from deepform_dagster.schema.fields import ValueType
from deepform_dagster.values import (
    CENT,
    Value,
    comparable,
    find_amounts,
    find_dates,
    find_short_ranges,
)

PHONE = re.compile(r"\(?\d{3}[).-] ?\d{3}[.-]\d{4}")
_NOT_A_WORD = "(?!(?:WEEK|WEST|WITH|WILL|WORK|WIRE|WHEN|WKS|WKLY|WED|WAY|WAS|WWW|WEB|KEY)\\b)"
CALL_SIGN = re.compile(rf"\b{_NOT_A_WORD}[KW][A-Z]{{2,3}}(?:(?=[AF]M\b|TV\b)|\b)")
# A space before AM is not enough, since television's morning programs are called so too.
BAND = re.compile(r"\b([KW][A-Z]{2,3})(?: ?- ?| ?\(| ?(?=FM))([AF]M)\b")
_IDENTIFIER = re.compile(
    r"(?<![\w$.,])(?:[A-Z]{1,5}[_-]?)?(?:\d\d-(?=\d{4}))?\d{3}[\w-]*(?![\w%]|[.,:]\d)"
)
_SUFFIX = re.compile(r"(?:-\w{1,3}|[RrVv]\d)$")
_SMALL_NUMBER = re.compile(r"(?:^|(?<=[ /#(Rrv-]))\d{1,3}(?=$|[ )])")
_STATION = re.compile(
    r"(?<![\w+])(?P<call>(?:[KW][A-Z]{2,3}\+)*[A-Z]{3,6}(?:_[A-Z]+)?(?:\d\d?(?:\.\d)?)?)(?!\w)"
)
_GLUED_SERVICE = re.compile(r"(?<=^[KW][A-Z]{3})(?:FM|TV)$")
_STATION_LIST = re.compile(
    r"(?:(?:[\d.]+ )?[KW][A-Z]{2,3}(?:[- ]?(?:[AF]M|TV))?(?: ?[,/&;] ?| and |$)){2,}$"
)
_SYSCODE = re.compile(r"(?<![\d/$.:])\d{4}(?![\d/:]|\.\d)")
_ESTIMATE = re.compile(r"(?<![\w$.:])[A-Z]{0,5}\d[\w-]*(?![\w.:%])")
_ACCOUNT_CODE = re.compile(
    r"\s*(?:[({\[]\s?\d[\w%]*[)}\]]?(?:/\S*)?|[-#] ?\d{5,}|(?<= )\d{5,}\))$|^\(\d+\) "
)
_LEAD_IN = re.compile(
    r"[^:]*: ?|(?:on behalf of|paid for by|c/o|account|for|re|\w+ name|candidate(?:/\w+)?"
    r"|client|advertiser|sponsor|customer|agency|(?:\w+ ){0,2}(?:bill|billing) to|to"
    r"|(?:\w+ )*(?:placed|purchased|ordered) by"
    r"|[A-Z]?\d{3}[\d.-]* ?-?|(?:\w+ )*(?:accepted|proposal|schedule|prepared|order|totals?) for) ",
    re.IGNORECASE,
)
# What may follow a name: who receives its mail, or the word for the paper.
_TAIL = re.compile(r",? c/o (?=\w)| (?:proposal|order|schedule|contract|buy)$", re.IGNORECASE)
_SPECKS = " |_:;"
_LETTERS = re.compile(r"[A-Za-z]{2}")


class Mention(NamedTuple):
    type: ValueType
    value: Value
    key: str  # equal for equal values
    start: int  # offsets in the text
    end: int
    is_trimmed: bool = False  # a suffix, prefix or account code was left out


class Candidate(NamedTuple):
    mention: Mention
    cells: tuple[int, ...]  # in Candidates.cells; more than one for a wrapped name


def _mention(kind: ValueType, value: Value, span: tuple[int, int], trim: bool = False) -> Mention:
    return Mention(kind, value, comparable(value), *span, trim)


def figures_in(text: str) -> Iterator[Mention]:
    """Finds dates, amounts and identifiers."""
    dates = list(find_dates(text)) if len(text) > 5 else []
    if len(dates) == 1 and dates[0][1:] == (0, len(text)):
        yield _mention("date", dates[0][0], (0, len(text)))
        return
    if len(dates) < 2 and len(text) > 9:  # a range may give its year once
        dates = list(find_short_ranges(text)) or dates
    for day, start, end in dates:
        yield _mention("date", day, (start, end))
        text = text[:start] + " " * (end - start) + text[end:]
    for amount, start, end in find_amounts(text):
        yield _mention("amount", amount, (start, end))
    if PHONE.search(text):
        return
    for match in _IDENTIFIER.finditer(text):
        number = match.group().rstrip("-_")
        if len(number) > 3 or text.partition(" /")[0] == number:
            yield _mention("identifier", number, match.span())
        if (base := without_suffix(number)) != number:
            yield _mention("identifier", base, match.span(), trim=True)


def without_suffix(number: str) -> str:
    return _SUFFIX.sub("", number)


def bare_amount(digits: str) -> Mention:
    return _mention("amount", Decimal(digits).quantize(CENT), (0, len(digits)))


def names_in(text: str) -> Iterator[Mention]:
    """Gives the text as a name, and each part of it that is left when its trimmings are cut."""
    spans = [(0, len(text))]
    if lead_in := _LEAD_IN.match(text):
        spans.append((lead_in.end(), len(text)))
    if tail := _TAIL.search(text):
        spans += [(spans[-1][0], tail.start()), (tail.end(), len(text))]
    for start, end in spans:
        if name := name_in(text[start:end]):
            yield name._replace(start=start, end=end, is_trimmed=end - start < len(text))


def stations_in(text: str) -> Iterator[Mention]:
    """Finds call signs and channel codes, and a list of several as one value."""
    for match in _STATION.finditer(text):
        call = _GLUED_SERVICE.sub("", match["call"])
        is_set_apart = len(text) < 12 or f"({call}" in text or f"{call}-TV" in text
        if (call[0] in "KW" or is_set_apart) and concepts_in(call, False).unknown_words:
            yield _mention("station", call, match.span(), trim=text[match.end() :].startswith("-"))
    listed = _STATION_LIST.match(text)
    if listed and len(calls := CALL_SIGN.findall(text)) > 1:
        yield station_mention(calls, listed.span())


def syscodes_in(text: str) -> Iterator[Mention]:
    """Finds what may be a cable system's number, and a list of several as one value."""
    matches = list(_SYSCODE.finditer(text))
    for match in matches:
        yield _mention("station", match.group(), match.span())
    if len(matches) > 1:
        yield station_mention([m.group() for m in matches], (matches[0].start(), matches[-1].end()))


def station_mention(stations: Iterable[str], span: tuple[int, int]) -> Mention:
    return _mention("station", "+".join(dict.fromkeys(stations)), span)


def revisions_in(text: str) -> Iterator[Mention]:
    for match in _SMALL_NUMBER.finditer(text):
        yield _mention("revision", str(int(match.group())), match.span())


def estimates_in(text: str) -> Iterator[Mention]:
    """Finds the numbers inside a text, such as the three of client, product and estimate."""
    for match in _ESTIMATE.finditer(text):
        if match.group() != text:
            yield _mention("estimate", match.group().rstrip("-_"), match.span(), trim=True)


def whole_text(value_type: ValueType, text: str, length: int) -> Mention:
    """Takes a text as it stands. `length` is that of its part in its first cell."""
    return _mention(value_type, text.strip(_SPECKS), (0, length))


def name_in(text: str) -> Mention | None:
    name = _ACCOUNT_CODE.sub("", text.rstrip(_SPECKS)).strip(_SPECKS).lstrip(") ")
    if not _LETTERS.search(name) or len(name) > 120:
        return None
    return _mention("name", name, (0, len(text)))
