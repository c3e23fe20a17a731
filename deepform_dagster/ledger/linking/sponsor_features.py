"""What the model sees of a pair of sponsors' names. Nothing here is about any one sponsor."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from math import nan
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel

from deepform_dagster.ledger.linking.blocking import PAIRS_PER_BATCH, Integers
from deepform_dagster.ledger.linking.clustering import conflict
from deepform_dagster.ledger.linking.dictionary import is_only_a_word
from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import (
    Likeness,
    Person,
    is_given_name,
    likeness,
)
from deepform_dagster.ledger.linking.place_and_year import aired_apart
from deepform_dagster.ledger.linking.sponsor_names import SponsorName
from deepform_dagster.ledger.linking.sponsor_rivals import Registered, competition, exact_names
from deepform_dagster.ledger.linking.word_features import Wordings

T = TypeVar("T", bound=Hashable)
_CHAMBERS = {"house", "senate"}
_STATEWIDE = {*_CHAMBERS, "governor", "lieutenant_governor", "attorney_general"}
NO_OFFICE, LOCAL, CONGRESS, PRESIDENT = range(4)


def word_uses(names: Iterable[SponsorName]) -> Counter[str]:
    """Counts the names that have each word."""
    return Counter(word for name in names for word in {*name.words, name.person.last})


def do_not_conflict(everyone: Sequence[SponsorName], pairs: Integers) -> NDArray[np.bool_]:
    """Clustering would keep the other pairs apart whatever they scored."""
    agreements = [
        _once_each(_agreement, [name.traits.get(trait) for name in everyone], pairs)
        for trait in ("office", "state", "party", "reach")
    ]
    return np.asarray(np.all(agreements, axis=0))


def compare_sponsors(
    everyone: Sequence[SponsorName],
    register: Sequence[Registered],
    uses: Counter[str],
    pairs: Integers,
) -> Features:
    wordings = Wordings([name.words for name in everyone], uses)
    features: Features = {name: np.empty(len(pairs), dtype=np.float32) for name in _PAIR_FEATURES}
    for start in range(0, len(pairs), PAIRS_PER_BATCH):
        batch = slice(start, start + PAIRS_PER_BATCH)
        for name, values in wordings.compare(pairs[batch]).items():
            features[name][batch] = values
    people = _once_each(partial(_compare_people, uses=uses), [n.person for n in everyone], pairs)
    features |= zip(_PEOPLE_FEATURES, people.reshape(-1, len(_PEOPLE_FEATURES)).T, strict=True)
    features["same_year"] = _once_each(_same, [name.year for name in everyone], pairs)
    features["same_district"] = _once_each(_same, [name.district for name in everyone], pairs)
    for trait in ("office", "state", "party"):
        traits = [name.traits.get(trait) for name in everyone]
        features[f"{trait}_alike"] = _once_each(_agreement, traits, pairs)
    ones, others = np.array(everyone, dtype=object)[pairs.T]
    features["acronym"] = np.fromiter(map(_acronym_length, ones, others), np.float32)
    is_apart = np.fromiter(map(aired_apart, ones, others), bool)
    fits = np.fromiter(map(could_be, ones, others), bool) & ~is_apart
    is_placed = np.array(["reach" in name.traits for name in everyone], dtype=bool)[pairs]
    is_dated = np.array([bool(name.elections) for name in everyone], dtype=bool)[pairs]
    features["_both_dated"] = np.asarray(is_dated.all(axis=1), np.float32)
    features["_aired_apart"] = is_apart.astype(np.float32)
    features["_both_placed"] = np.asarray(is_placed.all(axis=1), np.float32)
    features["_contracted"] = _is_only_contraction(everyone, pairs)
    features |= exact_names(everyone, register, pairs, fits)
    for name, test in _RULE_FEATURES.items():
        ones, others = np.array([test(each) for each in everyone], dtype=np.float32)[pairs.T]
        features[f"_earlier_{name}"], features[f"_later_{name}"] = ones, others
    described = np.array([_describe(name) for name in everyone], dtype=np.float32)
    for side, role in enumerate(("earlier", "later")):
        for column, feature in enumerate(_NAME_FEATURES):
            features[f"{role}_{feature}"] = described[pairs[:, side], column]
    return features | competition(everyone, register, pairs, fits)


_NAME_FEATURES = ("campaign", "says_pac", "words", "given_length", "is_given", "length", "office")
_RULE_FEATURES: dict[str, Callable[[SponsorName], bool]] = {
    "has_state": lambda name: "state" in name.traits,
    "is_statewide": lambda name: not _STATEWIDE.isdisjoint(name.traits.get("office", ())),
}
_PEOPLE_FEATURES = (
    *("last_alike", "last_edits", "last_length", "last_starts", "last_uses", "given_likeness"),
    *("given_alike", "given_edits", "middle_as_given", "whole_alike", "only_name_is"),
    "same_generation",
)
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
    *("same_year", "same_district", "_fewest_dropped"),
    *_PEOPLE_FEATURES,
    *("office_alike", "state_alike", "party_alike"),
)


def _once_each(
    compare: Callable[[T, T], Any], values: Sequence[T], pairs: Integers
) -> NDArray[np.float32]:
    """Compares the values of each pair's two names. Far fewer pairs of values are distinct."""
    distinct = list(dict.fromkeys(values))
    code_of = {value: code for code, value in enumerate(distinct)}
    ones, others = np.array([code_of[value] for value in values])[pairs.T]
    met, order = np.unique(ones * len(distinct) + others, return_inverse=True)
    codes = (divmod(each, len(distinct)) for each in met.tolist())
    return np.array([compare(distinct[a], distinct[b]) for a, b in codes], np.float32)[order]


def _describe(name: SponsorName) -> tuple[float, ...]:
    person = name.person
    return (
        name.campaign,
        name.says_pac,
        len(name.words),
        min(len(person.first), 3),
        is_given_name(person.first or person.last),
        name.printed_length,
        _level(name.traits.get("office")),
    )


def _level(offices: frozenset[str] | None) -> int:
    if not offices:
        return NO_OFFICE
    return PRESIDENT if "president" in offices else CONGRESS if offices <= _CHAMBERS else LOCAL


def _same(one: object, other: object) -> float:
    return one == other if one and other else nan


def _agreement(mine: frozenset[str] | None, theirs: frozenset[str] | None) -> float:
    if mine and theirs:
        return 0 if mine.isdisjoint(theirs) else 2
    return 1


def _acronym_length(one: SponsorName, other: SponsorName) -> int:
    short, long = (one, other) if len(one.words) <= len(other.words) else (other, one)
    if len(short.words) != 1 or short.words[0] not in long.acronyms:
        return 0
    is_whole = short.words[0] == long.acronym
    if is_whole or short.words[0] == long.words[0] or long.acronym.startswith(short.words[0]):
        return 2 * len(short.words[0]) + is_whole
    return 0


def _is_only_contraction(everyone: Sequence[SponsorName], pairs: Integers) -> NDArray[np.float32]:
    """One name is the other with some words as initials, and no third name's."""
    letters = ["".join(name.words) for name in everyone]
    sizes = np.array([len(name.words) for name in everyone], dtype=np.int64)[pairs]
    rows = np.flatnonzero(abs(sizes[:, 0] - sizes[:, 1]) > 1)
    ordered = np.where((sizes[:, 0] < sizes[:, 1])[:, None], pairs, pairs[:, ::-1])[rows]
    contractions = cache(lambda record: everyone[record].contractions)
    found = {
        row: (letters[short], letters[long])
        for row, (short, long) in zip(rows.tolist(), ordered.tolist(), strict=True)
        if letters[short] in contractions(long)
    }
    meanings = Counter(short for short, _ in set(found.values()))
    result = np.zeros(len(pairs), np.float32)
    result[[row for row, (short, _) in found.items() if meanings[short] == 1]] = 1
    return result


def _compare_people(one: Person, other: Person, uses: Counter[str]) -> tuple[float, ...]:
    if not (one.last and other.last):
        return (nan,) * len(_PEOPLE_FEATURES)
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
    if not (one.middle or other.middle):
        return Likeness.CONTRARY
    crossed = [
        (a.first, word)
        for a, b in ((one, other), (other, one))
        for word in b.middle.split()
        if len(a.middle) < 2 or b.first in a.middle.split()
    ]
    return max((likeness(*names) for names in crossed), default=Likeness.CONTRARY)


def could_be(one: SponsorName, other: SponsorName) -> bool:
    """Nothing that is printed tells them apart."""
    if conflict(one.traits, other.traits):
        return False
    a, b = one.person, other.person
    if "".join(one.words) == "".join(other.words) or _acronym_length(one, other):
        return True
    if not b.first:
        return bool(b.last) and b.last in (a.first, a.last)
    if is_only_a_word(a.first) and a.middle != b.middle:  # MAKE OHIO FAIR and MAKE TAXES FAIR
        return False
    return a.last == b.last and likeness(a.first, b.first) > Likeness.DIFFERENT
