"""Individual contributions as the linker's records."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import lightgbm as lgb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.blocking import Integers, pairs_by_key
from deepform_dagster.ledger.linking.clustering import NEVER
from deepform_dagster.ledger.linking.people import (
    Likeness,
    Person,
    ascii_capitals,
    formal_initial,
    likeness,
    parse_person,
)
from deepform_dagster.ledger.linking.vocabulary import FILLER
from deepform_dagster.schema.states import STATE_CODES

DONOR_MODEL = linker.MODELS / "donors.txt"
FIELDS = ("name", "city", "state", "zip", "employer", "occupation")

_THRESHOLD = 0.7
_REACH = 10
_UNTOLD = re.compile(r"N ?A|NONE|UNKNOWN|(?:INFO\w* )?REQUESTED.*|BEST EFFORTS?")
_NO_EMPLOYER = re.compile(r"(?:NOT |UN)EMPLOYED|RETIRED|HOMEMAKER|SELF(?: EMPLOYED)?")
_FIRM = re.compile(r"\b(?:LLC|LLP|LP|INC|CORP\w*|COMPANY|PAC|COMMITTEE|FUND|ASSOCIATION|TRUST)\b")
_TITLE = re.compile(r"\b(?:(MR)|MRS|MS|MISS)\b")
# A surname's own spaces and hyphens, which the FEC's filers put in or leave out.
_IN_SURNAME = re.compile(r"-| (?!(?:JR|SR|II|III|IV|MD)\b)(?=[^,]*,(?! *(?:JR|SR|II|III|IV|MD)\b))")


class Donor(NamedTuple):
    last: str
    first: str
    middle: str
    generation: str
    title: str
    state: str
    zip: str
    zip_rest: str
    city: str
    employer: str
    occupation: str


def parse_donor(*cells: str | None) -> Donor:
    """From the cells of FIELDS."""
    name, city, state, zip_code, employer, occupation = cells
    person, title = _person(ascii_capitals(name))
    digits = re.sub(r"\.0$|\D", "", zip_code or "")
    digits = digits and digits.zfill(5 if len(digits) <= 5 else 9)  # spreadsheets drop zeros
    return Donor(
        person.last,
        person.first,
        person.middle,
        person.generation,
        title,
        STATE_CODES.get(_words(state), _words(state)),
        digits[:5] if digits.strip("0") else "",
        digits[5:].strip("0"),
        _words(city),
        "" if _NO_EMPLOYER.fullmatch(_words(employer)) else _words(employer),
        _words(occupation),
    )


def _person(name: str) -> tuple[Person, str]:
    """And MR or MS, because a wife may give under her husband's name."""
    if _FIRM.search(name):
        whole = _words(name).replace(" ", "")
        return Person(whole, whole), ""
    titles = {mister or "MS" for mister in _TITLE.findall(name)}
    return parse_person(_IN_SURNAME.sub("", name)), titles.pop() if len(titles) == 1 else ""


@lru_cache(maxsize=65536)
def _words(cell: str | None) -> str:
    words = " ".join(re.findall(r"[A-Z0-9]+", ascii_capitals(cell)))
    return "" if _UNTOLD.fullmatch(words) else " ".join(w for w in words.split() if w not in FILLER)


class Contributions:
    """Rows that read alike are one record, and the order of the rows decides nothing."""

    def __init__(self, table: pa.Table) -> None:
        """The table has the columns FIELDS, as text."""
        columns = (table[field].to_pylist() for field in FIELDS)
        self._rows = [parse_donor(*cells) for cells in zip(*columns, strict=True)]
        named = {donor for donor in self._rows if donor.last}
        self._donors = donors = sorted(named, key=lambda donor: (len(donor.first) < 2, donor))
        keys = [list(_keys(donor)) for donor in donors]
        records = linker.Records(
            texts=[f"{donor.first} {donor.last} {donor.zip}" for donor in donors],
            keyed_pairs=pairs_by_key(keys, keys, _REACH),
            traits=[_traits(donor.generation, donor.middle[:1], donor.title) for donor in donors],
            is_complete=[len(donor.first) > 1 and bool(donor.zip) for donor in donors],
            compare=partial(_compare, donors),
            threshold=_THRESHOLD,
            overrule=_overrule,
        )
        self.compared = linker.compare(records)

    def true_ids(self, row_ids: Sequence[str | None]) -> list[str | None]:
        known = {donor: id_ for donor, id_ in zip(self._rows, row_ids, strict=True) if id_}
        return [known.get(donor) for donor in self._donors]

    def link(self, model: lgb.Booster) -> list[str | None]:
        """An id for each row that has a name."""
        firsts = linker.link(self.compared, model)
        ids = {first: _id_of(self._donors[first]) for first in set(firsts)}
        by_donor = {donor: ids[first] for donor, first in zip(self._donors, firsts, strict=True)}
        return [by_donor.get(donor) for donor in self._rows]


def _id_of(donor: Donor) -> str:
    return "D" + hashlib.sha256("|".join(donor).encode()).hexdigest()[:16]


@lru_cache(maxsize=1024)
def _traits(generation: str, middle_initial: str, title: str) -> dict[str, frozenset[str]]:
    traits = {"generation": generation, "middle_initial": middle_initial, "title": title}
    return {trait: frozenset([value]) for trait, value in traits.items() if value}


def _keys(donor: Donor) -> Iterator[str]:
    initial = formal_initial(donor.first)
    yield f"{donor.last}|{donor.first}"
    yield f"{donor.last}|{initial}|{donor.state}|{donor.city}"
    if donor.zip:
        yield f"{donor.last}|{donor.zip}"
        yield f"{donor.first}|{donor.last[0]}|{donor.zip}"
    if donor.employer:
        yield f"{donor.last}|{initial}|{donor.employer[:5]}"


_SCORERS: dict[str, Callable[..., float]] = {
    "last": JaroWinkler.similarity,
    "first": JaroWinkler.similarity,
    "middle": JaroWinkler.similarity,
    "generation": OSA.distance,
    "state": OSA.distance,
    "zip": OSA.distance,
    "zip_rest": OSA.distance,
    "city": fuzz.ratio,
    "employer": fuzz.token_set_ratio,
    "occupation": fuzz.token_set_ratio,
}


def _compare(donors: Sequence[Donor], pairs: Integers) -> linker.Features:
    columns = dict(zip(Donor._fields, np.array(donors, dtype=object).T, strict=True))
    features = {name: _alike(columns[name], pairs, scorer) for name, scorer in _SCORERS.items()}
    features |= {f"{n}_edits": _alike(columns[n], pairs, OSA.distance) for n in ("last", "first")}
    features["zip_area"] = _alike(np.array([d.zip[:3] for d in donors]), pairs, OSA.distance)
    firsts = columns["first"][pairs]
    features["given_likeness"] = np.fromiter(map(likeness, *firsts.T), np.float32, len(pairs))
    features["generations"] = (columns["generation"] != "")[pairs].sum(axis=1, dtype=np.float32)
    # Agreeing on something common says little. Counting people, not rows, keeps a donor who
    # gives often from making her own name look common.
    people = [(d.last, d.first, d.state, d.zip[:3]) for d in donors]
    for name in ("last", "first", "zip", "city", "employer", "occupation"):
        features[f"{name}_people"] = _people_with(list(columns[name]), people)[pairs].min(axis=1)
    whole_names = [f"{donor.last} {formal_initial(donor.first)}" for donor in donors]
    features["name_people"] = _people_with(whole_names, people)[pairs].max(axis=1)
    households = [f"{name} {donor.zip}" for name, donor in zip(whole_names, donors, strict=True)]
    features["household_people"] = _people_with(households, people)[pairs].max(axis=1)
    return features


def _overrule(features: linker.Features, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Spouses share all but a given name, and namesakes nothing else."""
    is_elsewhere = (features["zip_area"] > 0) & (features["city"] < 50)
    works_elsewhere = (features["employer"] < 50) & (features["occupation"] < 50)
    is_name_alone = is_elsewhere & ~(features["employer"] > 70)
    is_name_alone |= works_elsewhere & (features["zip"] > 0)
    are_two = features["given_likeness"] == Likeness.CONTRARY
    return np.select([are_two, is_name_alone], [NEVER, 0], chances)


def _alike(
    values: NDArray[np.generic], pairs: Integers, scorer: Callable[..., float]
) -> NDArray[np.float32]:
    """Missing where either value is blank."""
    scores = np.full(len(pairs), np.nan, dtype=np.float32)
    are_given = (values != "")[pairs].all(axis=1)
    if are_given.any():
        ones, others = values[pairs[are_given]].T.tolist()
        scores[are_given] = cpdist(ones, others, scorer=scorer)
    return scores


def _people_with(values: Sequence[str], people: Sequence[object]) -> NDArray[np.float32]:
    counts = Counter(value for value, _ in set(zip(values, people, strict=True)))
    return np.array([counts[value] if value else np.nan for value in values], dtype=np.float32)
