"""What a column's caption says it holds, in the wordings that traffic systems use."""

import re
from functools import lru_cache

from deepform_dagster.extraction.line_items.days import DAY_NAME
from deepform_dagster.values import MONTH
from deepform_dagster.vocabulary import any_word, respelled

_SPOTS = rf"(?:{any_word('spots')}|unit|runs|plays)"
_TOTAL = rf"(?:{any_word('total')}|ext|extended)"
_PRICE, _WEEK = any_word("price"), r"(?:week|wk)"
_MONEY = rf"(?:{any_word('amount', 'price', 'total')}|billing)"
_ORDERED = r"(?:(?:gross|stn|ord) )?"
_END = rf"(?:{any_word('start', 'end')}|to)"

# The first role whose wording fits is taken.
_WORDINGS = {
    "net": rf"(?:(?:stn|ord|total) )?net(?: (?:{_MONEY}|rate|due))?",
    "dropped": r"(?:[$s] )?dropped(?: (?:\$|amount))?",
    "other_money": rf"(?:total )?{any_word('rating')}|(?:agency )?{any_word('commission')}"
    rf"|(?:sales )?tax|balance|{_WEEK}ly {_PRICE}|(?:avg|average) (?:unit )?(?:rate|{_PRICE})",
    "other_date": r"(?:date )?entered|last (?:activity|mod(?:ified)?)|activity|modified",
    "per_week": rf"(?:{_SPOTS}|sp|#) (?:per )?{_WEEK}(?! of)|spots w|spots pwk|spw|npw|n w"
    rf"|per {_WEEK}|{_WEEK}ly {_SPOTS}|{_WEEK} total",
    "per_day": rf"(?:(?:{_SPOTS}|#) )?per day|(?:{_SPOTS}|#) day|daily {_SPOTS}",
    "weeks": r"(?:(?:#|no|run) )?(?:of )?(?:weeks|wks)",
    "rate": rf"{_ORDERED}(?:(?:unit|spot) )?rate(?: per spot| spot| billed)?|per spot|each"
    rf"|(?:unit|spot|item) {_PRICE}|{_PRICE} (?:per )?(?:spot|unit|each)",
    "length": rf"(?:(?:spot|unit) )?{any_word('length')}|secs?|seconds|sp ln",
    "ad_id": r"(?:ad )?(?:ad ?id|isci|copy|creative|film|material|cart|tape)"
    r"(?: (?:ad ?id|isci|id|code|#))*|(?:spot|commercial) (?:id|code)",
    "time_class": r"(?:(?:rate|time|spot) )?class(?: of time)?"
    r"|pri|prty|priority(?: code)?|p ?code|rc",
    "station": rf"(?:market )?{any_word('station')}|ch|channel|call letters|vehicle",
    "system": rf"{any_word('system')}|sys(?: code)?|reg ret",
    "title": r"(?:spot|copy|ad|commercial|creative|log) (?:title|name)|product|sponsor|advertiser",
    "other": r"(?:line|break|spot|revenue|rev|inv) type|spot #|(?:daypart|rate|mod) code"
    r"|spot|type|break|dp|ref|status|action|month|code|market|pmt|weeks on off",
    "network": r"networks?|grp net",
    "spots": rf"(?:(?:{_TOTAL}|ord|t|total ad) |(?:#|no|number) (?:of )?)?{_SPOTS}"
    r"(?: (?:ordered|aired|count))?|count|ordered|number",
    "amount": rf"(?:{_TOTAL}|line|\$) (?:{_MONEY}|gross)|{_ORDERED}{any_word('amount', 'total')}"
    r"|subtotal|extension|extended|(?:amount )?billed|credit|rebate",
    "price": rf"{_ORDERED}{_PRICE}|(?:stn )?gross",
    "air_time": r"(?:air|aired|actual|exact|log|broadcast) (?:date )?times?"
    r"|times? (?:aired|run)|aired at|times",
    "slot": rf"(?:start end|{_END}|run|scheduled|ordered|purchase|days?) times?"
    r"|time (?:period|slot|range)|time|daypart|hours|scheduled|bind to",
    "date": rf"(?:(?:start end|{_END}|air|run|flight|effective|broadcast) )?dates?"
    rf"(?: (?:range|aired))?|{_WEEK}(?: (?:of|starting|beginning|ending))?|w\s[eo]"
    rf"|aired|flight|(?:buy )?period|effective|{_END}",
    "days": r"weekdays|(?:scheduled? )?days?(?: to run)?|(?:days )?[mtwfs]{6,7}|mtwthfss|rotation"
    r"|schedule",
    "program": rf"(?:{any_word('program')}|show|event)(?: (?:name|title|description))?"
    r"|(?:buy line )?descriptions?|desc|inventory(?: code)?|(?:selling )?title|selling name",
    "remark": rf"{any_word('remark')}|reasons?|reconciliation",
    "line": rf"(?:(?:buy|order|ordered) )?(?:{any_word('line')}|item)(?: (?:#|no))?|#|no",
    "weekday": DAY_NAME,
    "month": MONTH,
}
_CAPTION = re.compile(  # OCR often loses the spaces
    "|".join(f"(?P<{role}>{wording.replace(' ', ' ?')})" for role, wording in _WORDINGS.items())
)
_LONG_WORDS = sorted(set(re.findall(r"[a-z]{5,}", " ".join(_WORDINGS.values()))))
_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=\w)(?=[:|]\w)")
_PLAIN_WORD = re.compile(r"[a-z\d]+|[$#]")

MONEY_ROLES = frozenset({"rate", "amount", "price"})
NOT_PRICES = ("net", "dropped", "other_money")
COUNT_ROLES = ("spots", "per_week", "weeks")


def word_parts(word: str) -> list[str]:
    """Parts two captions that touch and so come as one word: `RateType` or `LGTH:SEC`."""
    return _JOINT.split(word)


def plain(text: str) -> str:
    return " ".join(_PLAIN_WORD.findall(text.lower()))


@lru_cache(maxsize=16384)
def role_of(caption: str) -> str | None:
    match = _CAPTION.fullmatch(plain(caption))
    return match and match.lastgroup


@lru_cache(maxsize=4096)
def role_of_misread(caption: str) -> str | None:
    """Gives a scanned caption's role, allowing for OCR's slips in its longer words."""
    return role_of(" ".join(respelled(word, _LONG_WORDS) for word in plain(caption).split()))


@lru_cache(maxsize=16384)
def split_captions(words: tuple[str, ...]) -> tuple[tuple[str | None, int, int], ...]:
    """Cuts a phrase into captions, and gives the role, first word and last word of each."""
    captions = []
    first = 0
    while first < len(words):
        last = first
        if plain(words[first]):
            rule = next(
                (i for i in range(first + 1, len(words)) if words[i][0] in ":|"), len(words)
            )
            ends = range(min(first + 4, rule), first, -1)
            last = next((end for end in ends if role_of(" ".join(words[first:end]))), first + 1) - 1
            captions.append((role_of(" ".join(words[first : last + 1])), first, last))
        first = last + 1
    return tuple(captions)
