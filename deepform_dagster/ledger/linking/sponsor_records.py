"""Sponsors' names as the linker's records: their order, and the keys that pair them."""

from collections.abc import Iterator, Sequence
from functools import partial

from deepform_dagster.ledger.linking.blocking import pairs_by_key
from deepform_dagster.ledger.linking.linker import Records
from deepform_dagster.ledger.linking.people import formal_initial
from deepform_dagster.ledger.linking.sponsor_features import (
    Registered,
    acronyms,
    compare_sponsors,
)
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName
from deepform_dagster.ledger.linking.sponsor_rules import overrule
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS

_THRESHOLD = 0.8
_REACH = 25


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
        compare=partial(compare_sponsors, everyone, register),
        threshold=_THRESHOLD,
        overrule=overrule,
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
        yield " ".join(word[:3] for word in name.words)
        yield " ".join([*name.words[:1], *(word[0] for word in name.words[1:])]) + "."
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


def _acronym_keys(name: SponsorName, if_long: str, if_short: str) -> list[str]:
    keys = [f"{if_long} {letters}" for letters in acronyms(name) if len(letters) > 2]
    return keys + [f"{if_short} {word}" for word in name.words[:1] if len(name.words) == 1]
