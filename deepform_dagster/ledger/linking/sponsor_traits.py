"""Reads what sets sponsors of like names apart: an office, a party, a state or a stance."""

import re
from functools import lru_cache

from deepform_dagster.ledger.linking.clustering import Traits
from deepform_dagster.ledger.linking.vocabulary import (
    ANY_OFFICE,
    COUNTY_OFFICES,
    OFFICES,
    PARTIES,
    STATE_WORDS,
)
from deepform_dagster.schema.states import STATE_CODES, STATES

STATE_NAME = re.compile(rf"\b(?:{'|'.join(STATE_CODES)})\b")
_LETTER = re.compile(r"\b(?:ON|PROP\w*|MEASURE|AMENDMENT|QUESTION) ([A-Z]{1,2})\b")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@lru_cache(maxsize=65536)
def campaign_traits(tail: str) -> Traits:
    traits = {}
    # Slashes stay, because US/REP is a country and a party.
    text = " ".join(re.findall(r"\w+|/", STATE_NAME.sub(lambda s: STATE_CODES[s[0]], tail)))
    if ANY_OFFICE.search(text):
        pattern, traits["office"] = next(pair for pair in OFFICES if pair[0].search(text))
        text = pattern.sub(" ", text, count=1)
    elif tail.startswith(("FOR", "/")) and re.search(r"\bCOUNTY\b|\w CO \w", text):
        traits["office"] = COUNTY_OFFICES
    # No states: a senate district, a county, and a clipped COMMITTEE or INC.
    words = re.sub(r"\bSD \d+|\w{4,} CO\b", "", re.sub(r"(?<=  )(?:CO|IN)$", "", text)).split()
    if parties := [PARTIES[word] for word in words if word in PARTIES]:
        traits["party"] = frozenset(parties[:1])
    states = [word for word in words if word in STATES]
    if states and "president" not in traits.get("office", ()):
        traits["state"] = frozenset(states[:1])
    return traits


def group_traits(words: list[str], text: str) -> dict[str, frozenset[str]]:
    """The one word that sets apart two groups whose names are otherwise the same."""
    stance = {"YES", "NO"}.intersection(words)
    numbers = [n.lstrip("0") for n in re.findall(r"\b\d+", text) if not YEAR.fullmatch(n)]
    numbers += _LETTER.findall(text) if stance else []
    has_state = not STATE_WORDS.isdisjoint(words)
    found = {
        "stance": stance,
        "number": {" ".join(numbers)} - {""},
        "named_state": set(STATE_NAME.findall(" ".join(words)) if has_state else ()),
        "named_party": {PARTIES[word] for word in words if len(word) > 4 and word in PARTIES},
    }
    return {trait: frozenset(values) for trait, values in found.items() if values}
