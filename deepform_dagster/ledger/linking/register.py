"""The names under which the FEC knows its committees, indexed so that few need be compared."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.fec import Committee, FecCandidate
from deepform_dagster.ledger.linking import blocking
from deepform_dagster.ledger.linking.people import ascii_capitals, formal_initial, parse_person
from deepform_dagster.ledger.linking.sponsor_features import word_uses
from deepform_dagster.ledger.linking.sponsor_keys import NameKeys, keys_of
from deepform_dagster.ledger.linking.sponsor_names import (
    NATIONWIDE,
    Campaign,
    SponsorName,
    parse_sponsor,
)
from deepform_dagster.ledger.linking.sponsor_rivals import Registered
from deepform_dagster.ledger.linking.vocabulary import FEDERAL_OFFICES, PARTIES
from deepform_dagster.schema.states import STATES

_OTHER_NAMES = re.compile(r"[()]|\b(?:[AF]/?K/?A|D/?B/?A)\b|\bA PROJECT OF .*")
_TERMS = {"H": 2, "S": 6, "P": 4}


class Register:
    def __init__(self, committees: Mapping[str, Committee]) -> None:
        self._entries = _entries(committees)
        names = [entry.name for entry in self._entries]
        keys = list(map(keys_of, names))
        self.uses: Counter[str] = word_uses(names)
        self._texts = [each.text for each in keys]
        self._offered = pa.array([each.offered for each in keys], pa.list_(pa.string()))
        self._unlike = pa.array([each.unlike_offered for each in keys], pa.list_(pa.string()))
        self._signatures = blocking.signatures(self._texts)

    def near(self, keys: Sequence[NameKeys]) -> tuple[list[Registered], list[NameKeys]]:
        """The entries that blocking could pair with any of these names, and their keys."""
        own_signatures = blocking.signatures([each.text for each in keys])
        is_near = np.asarray(np.isin(self._signatures, own_signatures).any(axis=0))
        sought = pa.array(
            {key for each in keys for key in (*each.sought, *each.unlike_sought)}, pa.string()
        )
        for offered in self._offered, self._unlike:
            owners = pc.list_parent_indices(offered).filter(pc.is_in(offered.flatten(), sought))
            is_near[owners.to_numpy()] = True
        near = np.flatnonzero(is_near)
        own = (self._offered.take(near).to_pylist(), self._unlike.take(near).to_pylist())
        return [self._entries[at] for at in near], [
            NameKeys(self._texts[at], offered, [], unlike, [])
            for at, offered, unlike in zip(near, *own, strict=True)
        ]


def _entries(committees: Mapping[str, Committee]) -> list[Registered]:
    """The likeliest advertisers come last, nearest to the names that are compared with them.

    All of a candidate's committees for one office stand for the likeliest of them, and so do not
    compete for the candidate's spellings.
    """
    keys = sorted(committees, key=lambda key: (committees[key].activity, key))
    campaigns = {key: _campaign(committees[key]) or key for key in keys}
    principal = {campaign: key for key, campaign in campaigns.items()}
    entries = []
    for key in keys:
        committee = committees[key]
        owner = principal[campaigns[key]]
        texts = (committee.name, *committee.former_names)
        names = [name for text in texts for name in _names_of(text, committee) if name.words]
        entries += [Registered(name, owner, committees[owner].activity) for name in names]
    return sorted(entries, key=lambda entry: entry.activity)


def _campaign(committee: Committee) -> tuple[str, ...] | None:
    """One person's runs for one office, which the FEC may list under several ids."""
    candidate = committee.candidate
    is_fund = committee.designation == "A" and not parse_sponsor(committee.name).campaign
    if not candidate or is_fund:
        return None
    person = parse_person(ascii_capitals(candidate.name))
    given = person.first if candidate.office != "P" else formal_initial(person.first) + candidate.id
    return person.last, given, person.generation, candidate.office, candidate.state, candidate.party


def _names_of(text: str, committee: Committee) -> Iterator[SponsorName]:
    name, candidate = parse_sponsor(text), committee.candidate
    if candidate is None:
        # A PAC named after a candidate is not that candidate's campaign.
        parts = _OTHER_NAMES.split(text)
        names = [name, *map(parse_sponsor, parts)] if len(parts) > 1 else [name]
        for each in dict.fromkeys(n for n in names if n is name or len(n.words) > 1 or n.says_pac):
            yield replace(each, campaign=min(each.campaign, Campaign.NO_SIGN), traits={})
        return
    traits = {
        "office": FEDERAL_OFFICES.get(candidate.office),
        "state": candidate.state if candidate.state in STATES else None,
        "party": PARTIES.get(candidate.party),
        "reach": NATIONWIDE if candidate.office == "P" else candidate.state,
    }
    person = parse_person(ascii_capitals(candidate.name))
    # The committee's name often has the given name that the candidate goes by.
    is_theirs = name.person.first and name.person.last in (person.last, *person.middle.split())
    goes_by = name.person if is_theirs else person
    # Printed alone, a double surname reads as a given name and a surname.
    surname = parse_person(ascii_capitals(candidate.name).partition(",")[0])
    people = {(each.first, each.last): each for each in (surname, goes_by) if each.first}
    for known_as in (people | {(person.first, person.last): person}).values():
        yield replace(
            name,
            person=known_as,
            campaign=Campaign.SURE,
            traits={trait: frozenset([value]) for trait, value in traits.items() if value},
            district=int(candidate.district) if candidate.district.isdecimal() else None,
            elections=frozenset(year for run in committee.runs for year in _elections(run)),
        )


def _elections(run: FecCandidate) -> range | list[int]:
    """When the candidate can have been on the air. An id's digit ends the year of the first run."""
    year = run.election_year
    term = _TERMS.get(run.office, 2) if run.incumbency == "I" else 0
    digit = int(run.id[1]) if run.id[1:2].isdecimal() else year % 10
    first = year - term - (year - term - digit) % 10
    return range(first + first % 2, year + term + 1, 2) if term else [first + first % 2, year]
