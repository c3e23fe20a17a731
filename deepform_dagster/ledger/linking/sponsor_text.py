"""Evens out how stations write a sponsor's name, before it is parsed."""

import re
from functools import lru_cache

from deepform_dagster.ledger.linking.people import LONGEST_NAME, plain
from deepform_dagster.ledger.linking.vocabulary import (
    ABBREVIATIONS,
    ANY_OFFICE,
    ANY_STATE,
    PARTY_COMMITTEES,
)

_PREFIX = re.compile(r"^\W*(?:(?:(?:P[O0]L\w{0,6}|ISS(?:UES?)?|PAC) ?[/:-]|POL |ISS )\W*)+", re.I)
_ACCOUNT = re.compile(
    r"""[(\[]+\ ?\d{3,}\b[)\]]*|(?<!\d-)\b\d{5,}\b(?:-\d+)?|\bC/O\b.*|\|.*|\([A-CE-HP]\)
    |\b(?:EST(?:IMATE)?|ORDER|CONTRACT|INV(?:OICE)?)\b\.?\ ?\#?\ ?\d+|\#
    |\b\d{1,2}(?P<mark>[-/.])\d{1,2}(?P=mark)(?:\d\d){1,2}\b|\b\d{4}-\d\d-\d\d\b
    |\b\d{1,2}/\d{1,2}\ ?-\ ?\d{1,2}/\d{1,2}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_WEB_ADDRESS = re.compile(r"//|\bwww\W|@\w+\.\w|\.gov\b", re.IGNORECASE)
# What a form prints where a name is expected.
_NO_NAME = re.compile(
    rf"(?:(?:{ANY_OFFICE.pattern}|STATE|US|POLITICAL|CANDIDATE|ISSUE|ADVERTISER|SPONSOR|NAME"
    r"|AGENCY|CLIENT|OF|FOR|THE|N / A|NONE|UNKNOWN|VARIOUS|TBD|\d+)\b ?|[/(,-] ?)*"
)
_CAMEL_CASE = re.compile(r"(?<=[A-Za-z][a-z]{2})(?<!Mac)(?=[A-Z][a-z])")
_RUN_TOGETHER = re.compile(
    r"(?<=[A-Z]{3})(?=\d|FOR(?:CONGRESS|SENATE))|(?<=\d)(?=[A-Z]{3})|(?<=\b[CHS]D)(?=\d)"
)
_NUMBERED = r"ON|PROP\w*|MEASURE|AMENDMENT|ISSUE|QUESTION|LOCAL|DIST\w*|[CHS]D|WARD|PLACE|SEAT"
_PARTY_COMMITTEE = "|".join(PARTY_COMMITTEES)
_REWORDINGS = [
    (re.compile(r"(?<=[A-Z])0(?=[A-Z])"), "O"),  # by OCR
    (re.compile(r"^([A-Z]) ([A-Z]) (?=\w{3})"), r"\1\2 "),  # J D DOE
    (re.compile(r"\b(?:UNITED STATES|U S)\b"), "US"),
    (re.compile(r"\b(?:SUPER ?PAC|POLITICAL ACTION (?:COM\w*|FUND))\b"), "PAC"),
    (re.compile(r"\bFOR(?=CONGRESS|SENATE)|(?<=\w )4 (?=CONG|SEN|PRES|GOV)"), "FOR "),
    # CLUB 4 KIDS, but not YES ON 4 MAINE
    (re.compile(rf"^((?:(?!(?:{_NUMBERED}) )\w+ ){{1,3}})4 (?!PAC\b)(?=[A-Z]{{2}})"), r"\1FOR "),
    (re.compile(r"\bDEM(?:OCRAT)? (?=PARTY\b|.+ ASSOCIATION)"), "DEMOCRATIC "),
    (re.compile(r"\bREP(?:UB)? (?=PARTY\b|.+ ASSOCIATION)"), "REPUBLICAN "),
    (re.compile(rf"^(\w+ PARTY) OF ({ANY_STATE})\b"), r"\2 \1"),
    *(
        (re.compile(rf"^(?:{short} (?:- )?)?{long}(?: C\w*)?(?: [-/(]? ?{short})?"), short)
        for short, long in PARTY_COMMITTEES.items()
    ),
    # DOE FOR SENATE / DSCC, which others write the other way round
    (re.compile(rf"^(.+ .+) [-/(] ({_PARTY_COMMITTEE})(?: HYBRID| COORD\w*)?$"), r"\2 - \1"),
]


def without_codes(printed: str) -> str:
    """Without what a station's traffic system adds, such as `POL/` and an account number."""
    text = _ACCOUNT.sub(" ", _PREFIX.sub("", printed[:LONGEST_NAME].replace("_", " ")))
    return " ".join(text.split()).strip(" -/,")


@lru_cache(maxsize=65536)
def is_name(printed: str) -> bool:
    """False for what a page prints in a name's place: a caption, an office or a web address."""
    text = without_codes(printed)
    if not any(map(str.isalpha, text)) or _WEB_ADDRESS.search(printed.replace("POL//", "")):
        return False
    words = " ".join(re.findall(r"[A-Z0-9]+|/", plain(text)))
    return not (words and _NO_NAME.fullmatch(words))


def spaced(text: str) -> str:
    """Words and the marks that divide a name, each with one space between."""
    text = _RUN_TOGETHER.sub(" ", plain(_CAMEL_CASE.sub(" ", text)))
    text = re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", text)
    text = " ".join(ABBREVIATIONS.get(word, word) for word in re.findall(r"[A-Z0-9]+|[/(,-]", text))
    for pattern, wording in _REWORDINGS:
        text = pattern.sub(wording, text)
    return text
