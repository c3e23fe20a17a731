"""What a column's caption says it holds, in the wordings that traffic systems use."""

import re
from functools import lru_cache

from deepform_dagster.extraction.line_items.days import DAY_NAME
from deepform_dagster.values import MONTH
from deepform_dagster.vocabulary import any_word, respelled

_SPOTS = rf"(?:{any_word('spots')}|unit|runs)"
_TOTAL = rf"(?:{any_word('total')}|ext|extended)"
_PRICE = any_word("price")

# The first role whose wording fits is taken.
_WORDINGS = {
    "other_money": rf"net(?: (?:amount|amt|total|rate|due|\$|{_PRICE}))?|(?:total )?(?:cpp|cpm)"
    r"|(?:agency )?comm(?:ission)?|(?:sales )?tax|discount|balance|ratings?|rtg|rtn|grps?"
    rf"|(?:week|wk)ly (?:{_PRICE}|\$)",
    "other_date": r"(?:date )?entered|last (?:activity|mod(?:ified)?)|activity|modified",
    "per_week": rf"{_SPOTS} (?:per )?(?:week|wk|pwk)|spw|npw|per (?:week|wk)|(?:week|wk)ly {_SPOTS}"
    r"|# (?:week|wk)(?! of)|wk total",
    "weeks": r"(?:(?:#|no|run) )?(?:of )?(?:weeks|wks)",
    "rate": rf"(?:(?:gross|unit|spot) )?rate(?: per spot| spot| billed)?|per spot|each"
    rf"|(?:unit|spot|item) {_PRICE}|(?:{_PRICE}|\$) (?:per )?(?:spot|unit|each)",
    "length": rf"(?:spot )?{any_word('length')}|secs?|seconds",
    "ad_id": r"(?:ad )?(?:ad ?id|isci|copy|creative|film|material|cart|tape)"
    r"(?: (?:ad ?id|isci|id|code|#))*"
    r"|(?:spot|commercial) (?:id|code)",
    "time_class": r"(?:(?:rate|time|spot) )?class(?: of time)?"
    r"|pri|prty|priority(?: code)?|p ?code|rc",
    "station": rf"(?:market )?{any_word('station')}|ch|channel|call letters",
    "system": rf"{any_word('system')}|sys(?: code)?|reg ret",
    "title": r"(?:spot|copy|ad|commercial|creative|log) (?:title|name)"
    r"|product|sponsor|advertiser",
    "other": r"(?:line|break|spot) type|spot #|(?:daypart|rate|mod) code"
    r"|spot|type|break|dp|ref|status|month|code|market",
    "network": r"(?:grp )?networks?|grp net",
    "spots": rf"(?:{_TOTAL} |(?:#|no|number) (?:of )?)?{_SPOTS}(?: ordered| aired)?"
    r"|qty|quantity|count|ordered",
    "amount": rf"(?:{_TOTAL}|line) (?:\$|dollars|amount|amt|value|gross|total|{_PRICE})"
    r"|(?:gross )?(?:amount|amt|total)|totals|subtotal|extension|extended|dollars|value"
    r"|(?:amount )?billed|investment|credit|rebate",
    "price": rf"(?:gross )?{_PRICE}|gross(?: \$)?|\$",
    "air_time": r"(?:air|aired|actual|exact) (?:date )?time|times? (?:aired|run)|aired at",
    "slot": r"(?:start end|start|end|run|scheduled|ordered|days?) times?"
    r"|time (?:period|slot|range)|times?|daypart|hours|scheduled",
    "date": r"(?:(?:start|end|air|run|flight|effective|begin|starting|ending|broadcast) )?dates?"
    r"(?: (?:range|aired))?|(?:week|wk)(?: (?:of|starting|beginning|ending))?|aired|flight|period"
    r"|effective|start|end|starting|ending|from|to|thru|through|begins?|ends|starts|stop",
    "days": r"weekdays|(?:scheduled? )?days?(?: to run)?|mtwth?fss|rotation",
    "program": r"(?:program(?:me)?s?|programming|show)(?: (?:name|title|description))?"
    r"|(?:buy line )?descriptions?|desc|pgm|inventory(?: code)?|(?:selling )?title|selling name",
    "remark": rf"{any_word('remark')}|reasons?|reconciliation",
    "line": r"(?:buy )?(?:line|ln|item)(?: (?:#|no))?|#|no",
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
COUNT_ROLES = ("spots", "per_week", "weeks")


def word_parts(word: str) -> list[str]:
    """Two captions that touch, `RateType` or `LGTH:SEC`, come as one word."""
    return _JOINT.split(word)


def plain(text: str) -> str:
    return " ".join(_PLAIN_WORD.findall(text.lower()))


@lru_cache(maxsize=4096)
def role_of(caption: str) -> str | None:
    match = _CAPTION.fullmatch(plain(caption))
    return match and match.lastgroup


@lru_cache(maxsize=4096)
def role_of_misread(caption: str) -> str | None:
    """Allows each longer word one wrong letter."""
    return role_of(" ".join(respelled(word, _LONG_WORDS) for word in plain(caption).split()))


@lru_cache(maxsize=16384)
def split_captions(words: tuple[str, ...]) -> tuple[tuple[str | None, int, int], ...]:
    """Captions can stand as close as words: the role, first word and last word of each."""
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
