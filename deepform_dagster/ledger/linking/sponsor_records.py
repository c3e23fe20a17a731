"""Sponsors' names as the linker's records: their blocking keys and the features of a pair."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import nan

import numpy as np
from rapidfuzz.distance import OSA, Indel

from deepform_dagster.ledger.linking.blocking import Integers, pairs_by_key
from deepform_dagster.ledger.linking.clustering import conflict
from deepform_dagster.ledger.linking.linker import Features, Records
from deepform_dagster.ledger.linking.people import (
    Likeness,
    Person,
    formal_initial,
    is_given_name,
    likeness,
)
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS, STATES

_THRESHOLD = 0.8
_REACH = 25


@dataclass(frozen=True, slots=True)
class Registered:
    """One of the names under which the FEC knows a committee."""

    name: SponsorName
    committee_id: str
    activity: float
    """How likely such a committee is to advertise, against 1 for a candidate in a current race."""


def fullest_first(name: SponsorName) -> tuple[object, ...]:
    traits = sorted((trait, sorted(values)) for trait, values in name.traits.items())
    given = min(len(name.person.first), 2) if name.campaign else 2
    return -given, -len(traits), name.words, traits, name.person, name.campaign, not name.says_pac


def sponsor_records(names: Sequence[SponsorName], register: Sequence[Registered]) -> Records:
    """The register's names come first, then `names`, which should be sorted by `fullest_first`."""
    everyone = [entry.name for entry in register] + list(names)
    unseeking: list[Sequence[str]] = [()] * len(register)
    return Records(
        texts=[_text(name) for name in everyone],
        keyed_pairs=pairs_by_key(
            unseeking + [list(_sought_keys(name)) for name in names],
            [list(_offered_keys(name)) for name in everyone],
            _REACH,
        ),
        unlike_pairs=pairs_by_key(
            unseeking + [_acronym_keys(name, "short", "long") for name in names],
            [_acronym_keys(name, "long", "short") for name in everyone],
            _REACH,
        ),
        traits=[name.traits for name in everyone],
        is_complete=[not name.is_partial and len(name.words) > 1 for name in everyone],
        known_ids=[entry.committee_id for entry in register],
        compare=partial(_compare, everyone, register),
        threshold=_THRESHOLD,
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
    if name.person.last:
        yield name.person.first + name.person.last


def _narrowed(word: str, name: SponsorName) -> list[str]:
    """So that a common name still meets every namesake who seeks the same office."""
    values = (value for trait in ("office", "state") for value in name.traits.get(trait, ()))
    return [f"{word}|{value}" for value in values]


def _offered_keys(name: SponsorName) -> Iterator[str]:
    yield from _word_keys(name)
    person = name.person
    for word in {person.first, person.last} - {""}:
        yield from (word, *_narrowed(word, name))
    for given in (person.first, *person.middle.split()):
        yield f"{formal_initial(given)} {person.last}"
        yield f"{given[:1]} {person.last}"
    yield f"{person.first} {person.last[:3]}"


def _sought_keys(name: SponsorName) -> Iterator[str]:
    yield from _word_keys(name)
    person = name.person
    if person.first:
        yield f"{formal_initial(person.first)} {person.last}"
        yield f"{person.first[0]} {person.last}"
        yield f"{person.first} {person.last[:3]}"
    elif person.last:
        yield from _narrowed(person.last, name)


def _acronyms(name: SponsorName) -> set[str]:
    if name.campaign == Campaign.SURE or len(name.acronym) < 3:
        return set()
    return {name.acronym, name.acronym[: -1 if name.says_pac else None], name.acronym[1:]}


def _acronym_keys(name: SponsorName, if_long: str, if_short: str) -> list[str]:
    keys = [f"{if_long} {letters}" for letters in _acronyms(name) if len(letters) > 2]
    return keys + [f"{if_short} {word}" for word in name.words[:1] if len(name.words) == 1]


def _compare(
    everyone: Sequence[SponsorName], register: Sequence[Registered], pairs: Integers
) -> Features:
    uses = Counter(word for name in everyone for word in {*name.words, name.person.last})
    rows = np.empty((len(pairs), len(_PAIR_FEATURES)), dtype=np.float32)
    fits = np.zeros(len(pairs), dtype=bool)
    for row, (earlier, later) in enumerate(pairs.tolist()):
        one, other = everyone[earlier], everyone[later]
        rows[row] = (
            *_compare_words(one, other, uses),
            *_compare_people(one.person, other.person, uses),
            *(_agreement(one, other, trait) for trait in ("office", "state", "party")),
        )
        fits[row] = could_be(one, other)
    features = dict(zip(_PAIR_FEATURES, rows.T, strict=True))
    described = np.array([_describe(name) for name in everyone], dtype=np.float32)
    for side, role in enumerate(("earlier", "later")):
        for column, feature in enumerate(_NAME_FEATURES):
            features[f"{role}_{feature}"] = described[pairs[:, side], column]
    return features | _competition(everyone, register, pairs, fits)


_NAME_FEATURES = ("campaign", "says_pac", "words", "given_length", "is_given", "length", "traits")
_PAIR_FEATURES = (
    *("letters_alike", "edits", "shorter_letters", "shared_start", "shared_end", "acronym"),
    *("earlier_extra", "later_extra", "earlier_extra_generic", "later_extra_generic"),
    *("extra_state", "extra_number", "extras_alike", "rarest_extra", "rarest_shared"),
    *("same_year", "same_district"),
    *("last_alike", "last_edits", "last_length", "last_starts", "last_uses", "given_likeness"),
    *("given_alike", "middle_as_given", "whole_alike", "only_name_is", "same_generation"),
    *("same_office", "same_state", "same_party"),
)


def _describe(name: SponsorName) -> tuple[float, ...]:
    person = name.person
    return (
        name.campaign,
        name.says_pac,
        len(name.words),
        min(len(person.first), 3),
        is_given_name(person.first or person.last),
        name.printed_length,
        len(name.traits),
    )


def _same(one: object, other: object) -> float:
    return one == other if one and other else nan


def _agreement(one: SponsorName, other: SponsorName, trait: str) -> float:
    mine, theirs = one.traits.get(trait), other.traits.get(trait)
    if mine and theirs:
        return 0 if mine.isdisjoint(theirs) else 3
    return 1 if mine or theirs else 2


def _acronym_length(one: SponsorName, other: SponsorName) -> int:
    short, long = sorted((one, other), key=lambda name: len(name.words))
    if len(short.words) != 1 or short.words[0] not in _acronyms(long):
        return 0
    is_whole = short.words[0] == long.acronym
    if is_whole or short.words[0] == long.words[0] or long.acronym.startswith(short.words[0]):
        return 2 * len(short.words[0]) + is_whole
    return 0


def _compare_words(one: SponsorName, other: SponsorName, uses: Counter[str]) -> tuple[float, ...]:
    a, b = "".join(one.words), "".join(other.words)
    short, long = sorted((a, b), key=len)
    mine = [word for word in one.words if word not in other.words]
    theirs = [word for word in other.words if word not in one.words]
    extras = mine + theirs
    generic = [sum(word in GENERIC_WORDS for word in words) for words in (mine, theirs)]
    return (
        Indel.normalized_similarity(a, b),
        OSA.distance(a, b),
        len(short),
        long.startswith(short),
        long.endswith(short),
        _acronym_length(one, other),
        len(mine) - generic[0],
        len(theirs) - generic[1],
        *generic,
        sum(word in STATES for word in extras),
        sum(word.isdigit() and len(word) != 4 for word in extras),
        Indel.normalized_similarity("".join(mine), "".join(theirs)),
        min((uses[word] for word in extras), default=nan),
        min((uses[word] for word in one.words if word in other.words), default=nan),
        _same(one.year, other.year),
        _same(one.district, other.district),
    )


def _compare_people(one: Person, other: Person, uses: Counter[str]) -> tuple[float, ...]:
    if not (one.last and other.last):
        return (nan,) * 11
    short, long = sorted((one.last, other.last), key=len)
    has_given = one.first and other.first
    whole = other.first + other.last
    return (
        Indel.normalized_similarity(short, long),
        OSA.distance(short, long),
        len(short),
        long.startswith(short),
        min(uses[short], uses[long]),
        likeness(one.first, other.first) if has_given else nan,
        Indel.normalized_similarity(one.first, other.first) if has_given else nan,
        _middle_as_given(one, other),
        max(
            Indel.normalized_similarity(one.first + one.last, whole),
            Indel.normalized_similarity(one.last + one.first, whole),
        ),
        nan if other.first else (other.last == one.first) + 2 * (other.last == one.last),
        _same(one.generation, other.generation),
    )


def _middle_as_given(one: Person, other: Person) -> int:
    crossed = [
        (a.first, word) for a, b in ((one, other), (other, one)) for word in b.middle.split()
    ]
    return max((likeness(*names) for names in crossed), default=-1)


def could_be(one: SponsorName, other: SponsorName) -> bool:
    """Nothing that is printed tells them apart."""
    if conflict(one.traits, other.traits):
        return False
    a, b = one.person, other.person
    if "".join(one.words) == "".join(other.words) or _acronym_length(one, other):
        return True
    if not b.first:
        return bool(b.last) and b.last in (a.first, a.last)
    return a.last == b.last and likeness(a.first, b.first) > Likeness.DIFFERENT


def _competition(
    everyone: Sequence[SponsorName],
    register: Sequence[Registered],
    pairs: Integers,
    fits: np.ndarray,
) -> Features:
    """Who else the later name could be: in the register, and among the names being linked."""
    committees: dict[int, dict[str, float]] = defaultdict(dict)
    namesakes: dict[int, set[Hashable]] = defaultdict(set)
    same_named = np.zeros(len(everyone))
    for earlier, later in pairs[fits].tolist():
        name = everyone[earlier]
        if earlier < len(register):
            committees[later][register[earlier].committee_id] = register[earlier].activity
            same_named[later] += register[earlier].activity * (name.words == everyone[later].words)
        elif name.person.first or not name.campaign:
            namesakes[later].add(
                (formal_initial(name.person.first), name.person.last or name.words)
            )
    records = range(len(everyone))
    activity = np.array(
        [entry.activity for entry in register] + [nan] * (len(records) - len(register))
    )
    total = np.array([sum(committees.get(record, {}).values()) for record in records])
    earlier, later = pairs.T
    columns = {
        "could_be": fits,
        "activity": activity[earlier],
        "registered_rivals": total[later] if register else np.full(len(pairs), nan),
        "registered_share": activity[earlier] / (total[later] + ~fits * activity[earlier]),
        "registered_same_name": same_named[later],
        "namesakes": np.array([len(namesakes.get(record, ())) for record in records])[later],
    }
    return {name: column.astype(np.float32) for name, column in columns.items()}
