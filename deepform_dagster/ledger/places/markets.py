"""Nielsen's television markets: one name for each, and the states that each reaches.

A line of `markets.txt` has the name as the FCC writes it, the states, and any fuller name.
A state in lower case has only a few counties in the market.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz.distance import LCSseq

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.arrow import with_columns
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.schema.states import STATE_CODES, STATES

_SHORT_FORMS = {"FORT": "FT", "SAINT": "ST"}


class Market(NamedTuple):
    name: str
    full_name: str
    states: frozenset[str]
    main_states: frozenset[str]
    first_city: str
    letters: str


def _words(text: str) -> list[str]:
    return [_SHORT_FORMS.get(word, word) for word in re.findall("[A-Z]+", text.upper())]


@cache
def _markets() -> dict[str, Market]:
    markets = {}
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        name, states, *fuller = line.split("|")
        markets[name] = Market(
            name,
            "".join(fuller) or name,
            frozenset(states.upper().split()),
            frozenset(filter(str.isupper, states.split())),
            "".join(_words(re.split(r"(?<!Tri)[-&(]| [A-Z]{2}\b", name)[0])),
            "".join(_words(name)),
        )
    return markets


@lru_cache(maxsize=16384)
def market_named(text: str | None, state: str | None = None) -> str | None:
    """The market that a name starts with, abbreviated or in full, or None if that is unclear.

    `state` is one that the market must reach.
    """
    words = _words(text or "")
    starts = ["".join(words[:count]) for count in range(1, min(len(words), 3) + 1)]
    fits = {
        market: len(start)
        for start in starts
        for market in _markets().values()
        if _is_city(market.first_city, start) and (not state or state in market.states)
    }
    longest = [market for market in fits if fits[market] == max(fits.values())]
    if len(longest) > 1:  # Columbus, OH or Columbus-Tupelo
        ranks = {market: _likeness(market, words, fits[market]) for market in longest}
        longest = [market for market in longest if ranks[market] == max(ranks.values()) > 2]
    return longest[0].name if len(longest) == 1 else None


def _is_city(listed: str, given: str) -> bool:
    """Nielsen drops a vowel or two from a long name: SACRAMNTO."""
    if listed == given or listed[:5] != given[:5]:
        return listed == given
    vowels = str.maketrans("", "", "AEIOU")
    return len(listed) > 7 and listed.translate(vowels) == given.translate(vowels)


def _likeness(market: Market, words: list[str], city_length: int) -> int:
    """How well what follows the first city agrees: a state, or else the other cities."""
    if states := STATES.keys() & set(words[1:3]):
        return 100 * len(states & market.main_states)
    rest = "".join(words)[city_length:]
    listed = market.letters[len(market.first_city) :]
    return LCSseq.similarity(rest, listed) + 3 * (rest[:2] == listed[:2] != "")


def with_market_names(table: pa.Table) -> pa.Table:
    """Fills `market_name` from `market`."""
    rows, order = distinct_rows(table, ["market"])
    names = [_markets()[name].full_name if name in _markets() else name for (name,) in rows]
    return with_columns(table, market_name=pa.array(names, pa.string()).take(order))


def state_code(text: str | None) -> str:
    """The postal code of a state that a user typed, or nothing for a blank."""
    name = " ".join((text or "").upper().replace(".", "").split())
    code = STATE_CODES.get(name, name)
    if code and not any(code in market.states for market in _markets().values()):
        raise DeepformError(f"{text!r} is not a state's name or two-letter code")
    return code


def one_spelling(text: str | None, state: str | None) -> str | None:
    """For a market that the FCC gives. One that is not in the list keeps its own name."""
    own = " ".join((text or "").title().split())
    return market_named(text, state) or market_named(text) or (own if len(own) > 3 else None)


@lru_cache(maxsize=4096)
def states_reached(market: str | None, state: str | None) -> frozenset[str]:
    """The states in which a station's ads can be seen. Empty where its place is unknown."""
    if market in _markets():
        return _markets()[market].states | ({state} if state else set())
    near = (each.states for each in _markets().values() if state in each.main_states)
    return frozenset([state] if state else []).union(*near)


@lru_cache(maxsize=4096)
def main_states(market: str | None, state: str | None) -> frozenset[str]:
    """The states whose voters a buyer would go to the station for."""
    return _markets()[market].main_states if market in _markets() else states_reached(None, state)
