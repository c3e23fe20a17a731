"""Evens out how stations write a sponsor's name, before it is parsed."""

import re
from functools import lru_cache

from deepform_dagster.ledger.linking.people import LONGEST_NAME, ascii_capitals
from deepform_dagster.ledger.linking.vocabulary import (
    ABBREVIATIONS,
    ANY_OFFICE,
    ANY_STATE,
    PARTY_COMMITTEES,
)
from deepform_dagster.schema.states import STATES

_PREFIX = re.compile(r"^\W*(?:(?:(?:P[O0]L\w{0,6}|ISS(?:UES?)?|PAC) ?[/:-]|POL |ISS )\W*)+", re.I)
_ACCOUNT = re.compile(
    r"""[(\[]+\ ?\d{3,}\b[)\]]*|(?<!\d-)\b\d{5,}\b(?:-\d+)?|\bC/O\b.*|\|.*|\([A-CE-HP]\)
    |\b(?:EST(?:IMATE)?|ORDER|CONTRACT|INV(?:OICE)?)\b\.?\ ?\#?\ ?\d+|\#
    |\b\d{1,2}(?P<mark>[-/.])\d{1,2}(?P=mark)(?:\d\d){1,2}\b|\b\d{4}-\d\d-\d\d\b
    |\b\d{1,2}/\d{1,2}\ ?-\ ?\d{1,2}/\d{1,2}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_HAVE_CODE = re.compile(r"[\d(#|]|/[Oo]")
_WEB_ADDRESS = re.compile(r"//|\bwww\W|@\w+\.\w|\.gov\b", re.IGNORECASE)
# What a form prints where a name is expected.
_NO_NAME = re.compile(
    rf"(?:(?:{ANY_OFFICE.pattern}|STATE|US|POLITICAL|CANDIDATE|ISSUE|ADVERTISER|SPONSOR|NAME"
    r"|AGENCY|CLIENT|OF|FOR|THE|N / A|NONE|UNKNOWN|VARIOUS|TBD|\d+)\b ?|[/(,-] ?)*"
)
# A congressional district after a name: VA-07, IA01, (NM CD 2).
RACE_CODE = re.compile(
    rf"[ /(-]+(?:(?i:for) )?({'|'.join(STATES)})(?: ?-+ ?|[ -]*CD[ -]*|(?=\d\d))(\d\d?)\)?$"
)
_CAMEL_CASE = re.compile(r"[a-zà-ÿ](?=[A-Z][a-zà-ÿ])(?<=\w[a-zà-ÿ]{2})(?<!Mac)")
_RUN_TOGETHER = re.compile(
    r"(?<=[A-Z]{3})(?=\d|FOR(?:CONGRESS|SENATE))|(?<=\d)(?=[A-Z]{3})|(?<=\b[CHS]D)(?=\d)"
)
_MAY_RUN_TOGETHER = re.compile(r"\d|FOR[CS]")
_NUMBERED = r"ON|PROP\w*|MEASURE|AMENDMENT|ISSUE|QUESTION|LOCAL|DIST\w*|[CHS]D|WARD|PLACE|SEAT"
# Each pattern is tried only on a text that holds its cue, which saves most of the time.
_REWORDINGS = [
    (cue, re.compile(pattern), wording)
    for cue, pattern, wording in [
        ("0", r"(?<=[A-Z])0(?=[A-Z])", "O"),  # by OCR
        ("", r"^([A-Z]) ([A-Z]) (?=\w{3})", r"\1\2 "),  # J D DOE
        ("/", r"^(\w{3,}) / \w{4,} (?=20\d\d$)", r"\1 "),  # a ticket: DOE / ROE 2020
        (" ON ", r"(?<= ON )(?:AMENDMENT|QUESTION|MEASURE) (?=\d)", ""),
        ("U S", r"\bU S\b", "US"),
        ("UNITED", r"\bUNITED STATES\b", "US"),
        ("PAC", r"(?<=[A-Z]{4})PAC\b", " PAC"),
        ("SUPER", r"\bSUPER PAC\b", "PAC"),
        ("GOP", rf"^({ANY_STATE})GOP\b", r"\1 GOP"),
        ("ELECT", r"^THE (?=COMMITTEE|CAMPAIGN)", ""),
        ("ELECT", r"(?<=ELECT )(.+) TO (?=(?:US )?(?:CONGRESS|SENATE))", r"\1 FOR "),
        ("POLITICAL", r"\bPOLITICAL ACTION (?:COM\w*|FUND)\b", "PAC"),
        ("FOR", r"FOR(?<!\wFOR)(?=CONGRESS|SENATE)", "FOR "),
        ("4", r"(?<=\w )4 (?=CONG|SEN|PRES|GOV)", "FOR "),
        # CLUB 4 KIDS, but not YES ON 4 MAINE
        ("4", rf"^((?:(?!(?:{_NUMBERED}) )\w+ ){{1,3}})4 (?!PAC\b)(?=[A-Z]{{2}})", r"\1FOR "),
        ("DEM", r"\bDEM(?:OCRAT)? (?=PARTY\b|.+ ASSOCIATION)", "DEMOCRATIC "),
        ("REP", r"\bREP(?:UB)? (?=PARTY\b|.+ ASSOCIATION)", "REPUBLICAN "),
        ("PARTY", rf"^(\w+ PARTY) OF ({ANY_STATE})\b", r"\2 \1"),
        *(
            (long[:3], rf"^(?:{short} (?:- )?)?{long}(?: C\w*)?(?: [-/(]? ?{short})?", short)
            for short, long in PARTY_COMMITTEES.items()
        ),
        # DOE FOR SENATE / DSCC, which others write the other way round
        *(
            (short, rf"^(?!IE )(.+) [-/(] ({short})(?: HYBRID| COORD\w*)?$", r"\2 - \1")
            for short in PARTY_COMMITTEES
        ),
    ]
]


@lru_cache(maxsize=65536)
def without_codes(printed: str) -> str:
    """Without what a station's traffic system adds, such as `POL/` and an account number."""
    text = _PREFIX.sub("", printed[:LONGEST_NAME].replace("_", " "))
    if _MAY_HAVE_CODE.search(text):
        text = _ACCOUNT.sub(" ", text)
    return " ".join(text.split()).strip(" -/,")


@lru_cache(maxsize=65536)
def is_name(printed: str) -> bool:
    """False for what a page prints in a name's place: a caption, an office or a web address."""
    text = without_codes(printed)
    if not any(map(str.isalpha, text)) or _WEB_ADDRESS.search(printed.replace("POL//", "")):
        return False
    words = " ".join(re.findall(r"[A-Z0-9]+|/", ascii_capitals(text)))
    return not (words and _NO_NAME.fullmatch(words))


def spaced(text: str) -> str:
    """Words and the marks that divide a name, each with one space between."""
    text = ascii_capitals(text if text.isupper() else _CAMEL_CASE.sub(r"\g<0> ", text))
    if _MAY_RUN_TOGETHER.search(text):
        text = _RUN_TOGETHER.sub(" ", text)
    if "." in text:
        text = re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", text)
    text = " ".join(ABBREVIATIONS.get(word, word) for word in re.findall(r"[A-Z0-9]+|[/(,-]", text))
    for cue, pattern, wording in _REWORDINGS:
        if cue in text:
            text = pattern.sub(wording, text)
    return text
