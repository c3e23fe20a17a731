"""The keys under which two sponsors' names meet, so that they are compared."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from deepform_dagster.ledger.linking.people import formal_initial
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS


class NameKeys(NamedTuple):
    text: str
    """Shingled, so that misspellings meet."""
    offered: list[str]
    sought: list[str]
    unlike_offered: list[str]
    """These pair names whose texts differ: an acronym, or a campaign that omits its surname."""
    unlike_sought: list[str]


def keys_of(name: SponsorName) -> NameKeys:
    by_words = list(_word_keys(name))
    acronyms = [letters for letters in (*name.acronyms, *name.contractions) if len(letters) > 2]
    is_short = len(name.words) == 1 or (name.words and 2 < len(name.words[0]) < 6)
    own = ["".join(name.words)] if is_short else []
    whole = ["".join(name.words)] if "office" not in name.traits and name.words[1:] else []
    campaign = ["".join(name.words)] if name.campaign == Campaign.SURE else []
    return NameKeys(
        _text(name),
        [*by_words, *_offered_keys(name)],
        [*by_words, *_sought_keys(name)],
        [*(f"long {each}" for each in acronyms), *(f"short {each}" for each in own), *campaign],
        [*(f"short {each}" for each in acronyms), *(f"long {each}" for each in own), *whole],
    )


def _text(name: SponsorName) -> str:
    if name.campaign == Campaign.SURE or (name.campaign == Campaign.HINTED and name.person.first):
        return f"{name.person.first} {name.person.last}".strip()
    return " ".join(word for word in name.words if word != "FOR")


def _word_keys(name: SponsorName) -> Iterator[str]:
    letters = "".join(name.words)
    yield letters
    yield "".join(sorted(set(name.words) - GENERIC_WORDS)) or letters
    if name.campaign < Campaign.SURE:
        yield letters[:14]
        yield " ".join(map(_start, name.words) if name.words[2:] else (w[:3] for w in name.words))
        yield " ".join([*name.words[:1], *(word[0] for word in name.words[1:])]) + "."
    if name.person.last:
        yield name.person.first + name.person.last


@lru_cache(maxsize=65536)
def _start(word: str) -> str:
    """What an abbreviation keeps: the first letter and the next consonant."""
    return word[0] + re.sub("[AEIOU]", "", word[1:])[:1]


def _marks(name: SponsorName) -> list[str]:
    """So that a common name still meets every namesake who seeks the same office."""
    states = name.traits.get("state") or name.traits.get("reach", frozenset())
    return [f"|{value}" for value in (*name.traits.get("office", ()), *states)]


def _offered_keys(name: SponsorName) -> Iterator[str]:
    person = name.person
    if not person.last:
        return
    words = filter(None, (person.first, person.last))
    yield from [word + mark for word in words for mark in ("", *_marks(name))]
    for given in (person.first, *person.middle.split()):
        yield f"{formal_initial(given)} {person.last}"
        yield f"{given[:1]} {person.last}"
    yield f"{person.first} {person.last[:3]}"


def _sought_keys(name: SponsorName) -> Iterator[str]:
    person = name.person
    if person.first:
        yield f"{formal_initial(person.first)} {person.last}"
        yield f"{person.first[0]} {person.last}"
        yield f"{person.first} {person.last[:3]}"
    elif person.last:
        yield from (person.last + mark for mark in _marks(name))
