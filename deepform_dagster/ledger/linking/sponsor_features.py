"""What the model sees of a pair of sponsors' names. Nothing here is about any one sponsor."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel

from deepform_dagster.ledger.linking.blocking import Integers
from deepform_dagster.ledger.linking.clustering import conflict
from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import (
    Likeness,
    Person,
    formal_initial,
    is_given_name,
    likeness,
)
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName
from deepform_dagster.ledger.linking.vocabulary import FEDERAL_OFFICES, GENERIC_WORDS, STATE_WORDS

_MANY_WORDS = 3000


@dataclass(frozen=True, slots=True)
class Registered:
    """One of the names under which the FEC knows a committee."""

    name: SponsorName
    committee_id: str
    activity: float
    """How likely such a committee is to advertise, against 1 for a candidate in a current race."""


def acronyms(name: SponsorName) -> set[str]:
    if name.campaign == Campaign.SURE or len(name.acronym) < 3:
        return set()
    return {name.acronym, name.acronym[: -1 if name.says_pac else None], name.acronym[1:]}


def compare_sponsors(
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


_NAME_FEATURES = ("campaign", "says_pac", "words", "given_length", "is_given", "length", "office")
_PAIR_FEATURES = (
    *(
        "letters_alike",
        "edits",
        "shorter_letters",
        "shared_start",
        "shared_end",
        "abridged",
        "acronym",
    ),
    *("earlier_extra", "later_extra", "earlier_extra_generic", "later_extra_generic"),
    *(
        "extra_state",
        "extra_number",
        "extras_alike",
        "extras_edits",
        "extra_uses",
        "rare_words_alike",
    ),
    *("same_year", "same_district"),
    *("last_alike", "last_edits", "last_length", "last_starts", "last_uses", "given_likeness"),
    *(
        "given_alike",
        "given_edits",
        "middle_as_given",
        "whole_alike",
        "only_name_is",
        "same_generation",
    ),
    *("office_alike", "state_alike", "party_alike"),
)


def _describe(name: SponsorName) -> tuple[float, ...]:
    person, offices = name.person, name.traits.get("office")
    return (
        name.campaign,
        name.says_pac,
        len(name.words),
        min(len(person.first), 3),
        is_given_name(person.first or person.last),
        name.printed_length,
        0 if offices is None else 2 if offices <= set(FEDERAL_OFFICES.values()) else 1,
    )


def _same(one: object, other: object) -> float:
    return one == other if one and other else nan


def _agreement(one: SponsorName, other: SponsorName, trait: str) -> float:
    mine, theirs = one.traits.get(trait), other.traits.get(trait)
    if mine and theirs:
        return 0 if mine.isdisjoint(theirs) else 2
    return 1


def _acronym_length(one: SponsorName, other: SponsorName) -> int:
    short, long = sorted((one, other), key=lambda name: len(name.words))
    if len(short.words) != 1 or short.words[0] not in acronyms(long):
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
    is_abridged = len(mine) == len(theirs) and all(map(_abridges, mine, theirs))
    extras = mine + theirs
    generic = [sum(word in GENERIC_WORDS for word in words) for words in (mine, theirs)]
    return (
        Indel.normalized_similarity(a, b),
        OSA.distance(a, b),
        len(short),
        long.startswith(short),
        long.endswith(short),
        is_abridged,
        _acronym_length(one, other),
        len(mine) - generic[0],
        len(theirs) - generic[1],
        *generic,
        sum(word in STATE_WORDS for word in extras),
        sum(word.isdigit() and len(word) != 4 for word in extras),
        Indel.normalized_similarity("".join(mine), "".join(theirs)),
        OSA.distance("".join(mine), "".join(theirs)) if mine and theirs else nan,
        # A word that nothing else uses is likely a slip, but only among many words.
        min((uses[word] for word in extras), default=nan) if len(uses) > _MANY_WORDS else nan,
        1 - _rarity(extras, uses) / _rarity([*one.words, *other.words], uses),
        _same(one.year, other.year),
        _same(one.district, other.district),
    )


def _rarity(words: Sequence[str], uses: Counter[str]) -> float:
    return sum(uses[word] ** -0.5 for word in words) + 1e-9


def _abridges(one: str, other: str) -> bool:
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))


def _compare_people(one: Person, other: Person, uses: Counter[str]) -> tuple[float, ...]:
    if not (one.last and other.last):
        return (nan,) * 12
    is_by_given = not other.first and other.last == one.first  # JANE FOR OHIO
    short, long = sorted((one.first if is_by_given else one.last, other.last), key=len)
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
        OSA.distance(one.first, other.first) if has_given else nan,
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
    fits: NDArray[np.bool_],
) -> Features:
    """Who else the later name could be: in the register, and among the names being linked."""
    earlier, later = pairs.T
    wordings = np.unique(["".join(name.words) for name in everyone], return_inverse=True)[1]
    is_same = fits & (wordings[earlier] == wordings[later])
    activity = np.full(len(everyone), nan)
    activity[: len(register)] = [entry.activity for entry in register]
    committees = [entry.committee_id for entry in register]
    people = [_identity(name) for name in everyone]
    is_registered = earlier < len(register)
    is_whole = np.array([not name.is_partial for name in everyone])[earlier]
    rivals = _added_up(pairs, fits & is_registered, committees, activity)
    same_named = _added_up(pairs, is_same & is_registered, committees, activity)
    ones = np.ones(len(everyone))
    columns = {
        "could_be": fits,
        "activity": activity[earlier],
        "registered_rivals": rivals if register else np.full(len(pairs), nan),
        "registered_share": activity[earlier] / (rivals + ~fits * activity[earlier]),
        "same_name_share": is_same * activity[earlier] / np.maximum(same_named, 1e-6),
        "registered_same_name": same_named,
        "namesakes": _added_up(pairs, fits & is_whole & ~is_registered, people, ones),
        "claimants": _added_up(pairs[:, ::-1], fits & ~is_same, people, ones),
    }
    return {name: column.astype(np.float32) for name, column in columns.items()}


def _identity(name: SponsorName) -> Hashable:
    if name.campaign > Campaign.NO_SIGN or is_given_name(name.person.first):
        return formal_initial(name.person.first), name.person.last
    return name.words


def _added_up(
    pairs: Integers, which: NDArray[np.bool_], ids: Sequence[Hashable], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each pair's second record, the weight of the distinct ids that it is paired with."""
    totals = np.zeros(len(weights))
    distinct = {(second, ids[first]): first for first, second in pairs[which].tolist()}
    for (second, _), first in distinct.items():
        totals[second] += weights[first]
    return totals[pairs[:, 1]]
