"""Works out who else a sponsor's name could be, in the FEC's register and among the names."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.ledger.linking.blocking import Integers
from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import (
    formal_initial,
    is_given_name,
)
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName

LIKELY = 0.1  # the least `activity` of a committee that may well advertise
# By an id's first digit: a political committee, then a filer of independent expenditures.
_REGISTRATIONS = {"0": 2, "9": 1}


@dataclass(frozen=True, slots=True)
class Registered:
    """One of the names under which the FEC knows a committee."""

    name: SponsorName
    committee_key: str
    activity: float
    """How likely such a committee is to advertise, against 1 for a candidate in a current race."""


def exact_names(
    everyone: Sequence[SponsorName],
    register: Sequence[Registered],
    pairs: Integers,
    fits: NDArray[np.bool_],
) -> Features:
    """Finds the one committee that is registered under a name's very words.

    Names with an office are left out: stations write DOE FOR CONGRESS for any Doe.
    """
    namesakes = defaultdict(list)
    for row in np.flatnonzero(fits & (pairs[:, 0] < len(register))).tolist():
        earlier, later = pairs[row]
        name = everyone[later]
        if name.words == everyone[earlier].words and "office" not in name.traits:
            namesakes[later].append((row, register[earlier]))
    is_exact, committees = np.zeros(len(pairs), np.float32), np.full(len(everyone), "", object)
    for later, own in namesakes.items():
        # A dormant committee is no match for an active one of nearly the same name.
        least = max(LIKELY, *(entry.activity / 2 for _, entry in own))
        ranks = {row: _exactness(e, everyone[later]) for row, e in own if e.activity >= least}
        best = [row for row in ranks if ranks[row] == max(ranks.values())]
        if len(keys := {entry.committee_key for row, entry in own if row in best}) == 1:
            is_exact[best], committees[later] = 1, keys.pop()
    committees[: len(register)] = [entry.committee_key for entry in register]
    ones, others = committees[pairs.T]
    is_anothers = (ones != "") & (others != "") & (ones != others)
    return {"_is_exact": is_exact, "_is_anothers": is_anothers.astype(np.float32)}


def _exactness(entry: Registered, name: SponsorName) -> tuple[int, ...]:
    return (
        bool(name.verbatim) and entry.name.says_pac == name.says_pac,
        entry.name.verbatim == name.verbatim,
        _REGISTRATIONS.get(entry.committee_key[1], 0),
        " " not in entry.committee_key,  # its present campaign: see `campaign_key`
    )


def competition(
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
    committees = [entry.committee_key for entry in register]
    people = [_identity(name) for name in everyone]
    is_registered = earlier < len(register)
    is_whole = np.array([not name.is_partial for name in everyone])
    has_office = np.array(["office" in name.traits for name in everyone])
    is_rival = fits & is_registered & (has_office[earlier] | ~has_office[later] | is_same)
    rivals = _added_up(pairs, is_rival, committees, activity)
    same_named = _added_up(pairs, is_same & is_registered, committees, activity)
    ones = np.ones(len(everyone))
    # The register casts doubt on a surname alone. Two whole names are as alike as without it.
    is_doubted = is_registered | ~is_whole[later] if register else np.zeros(len(pairs), bool)
    columns = {
        "could_be": fits,
        "activity": activity[earlier],
        "registered_rivals": np.where(is_doubted, rivals, nan),
        "registered_share": activity[earlier] / (rivals + ~is_rival * activity[earlier]),
        "same_name_share": is_same * activity[earlier] / np.maximum(same_named, 1e-6),
        "registered_same_name": same_named * is_doubted,
        "namesakes": _added_up(pairs, fits & is_whole[earlier] & ~is_registered, people, ones),
        "claimants": _added_up(pairs[:, ::-1], fits & ~is_same, people, ones),
    }
    return {name: column.astype(np.float32) for name, column in columns.items()}


def _identity(name: SponsorName) -> Hashable:
    if name.campaign > Campaign.NO_SIGN or is_given_name(name.person.first):
        return formal_initial(name.person.first), name.person.last[:6]
    return name.words


def _added_up(
    pairs: Integers, which: NDArray[np.bool_], ids: Sequence[Hashable], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each pair's second record, the weight of the distinct ids that it is paired with."""
    code_of: dict[Hashable, int] = {}
    codes = np.array([code_of.setdefault(each, len(code_of)) for each in ids], dtype=np.int64)
    firsts, seconds = pairs[which][::-1].T
    kept = np.unique(seconds << 32 | codes[firsts], return_index=True)[1]
    totals = np.bincount(seconds[kept], weights[firsts[kept]], minlength=len(weights))
    return np.asarray(totals, np.float64)[pairs[:, 1]]
