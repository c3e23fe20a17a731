"""Tells the uses of one name apart by where and when they aired.

"Yes on 1" is another sponsor in every state and election, and "Smith for Sheriff" in every
region, while a group or a candidate for president is the same everywhere.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from deepform_dagster.ledger.linking.people import is_given_name
from deepform_dagster.ledger.linking.sponsor_names import NATIONWIDE, Campaign, SponsorName
from deepform_dagster.ledger.linking.vocabulary import LOCAL_OFFICES
from deepform_dagster.ledger.places.markets import main_states, states_reached


class Spelling(NamedTuple):
    """A name as printed, in one place and election. What is not known is empty."""

    advertiser: str
    buyer: str = ""
    """The name of its FCC folder, only where that completes the advertiser's."""
    state: str = ""
    market: str = ""
    election_year: str = ""


def placed(
    name: SponsorName, spellings: Sequence[Spelling]
) -> Iterator[tuple[SponsorName, list[Spelling]]]:
    """Gives the name once for each region and election in which it may be a different sponsor."""
    if not any(each.state or each.market or each.election_year for each in spellings):
        yield name, list(spellings)
        return
    by_year = defaultdict(list)
    for spelling in spellings:
        by_year[spelling.election_year if name.is_of_one_election else ""].append(spelling)
    for own in by_year.values():
        for reach, group in _regions(name, own):
            yield (
                replace(
                    name,
                    traits={**name.traits, "reach": reach} if reach else name.traits,
                    homes=frozenset(filter(None, (each.state for each in group))),
                    elections=frozenset(int(s.election_year) for s in group if s.election_year),
                ),
                group,
            )


def _regions(
    name: SponsorName, spellings: list[Spelling]
) -> Iterator[tuple[frozenset[str], list[Spelling]]]:
    """Groups the spellings, each group with the states in which its race can be, if any."""
    offices = name.traits.get("office", frozenset())
    if "president" in offices:
        yield frozenset([NATIONWIDE]), spellings
        return
    if (name.campaign == Campaign.GROUP and not name.is_measure) or "state" in name.traits:
        yield name.traits.get("state", frozenset()), spellings
        return
    reaches = {spelling: _reach(name, spelling) for spelling in spellings}
    # With no office printed, it may be a group or a candidate for president after all.
    open_to = frozenset([] if offices or name.is_measure else [NATIONWIDE])
    if name.campaign == Campaign.NO_SIGN and not is_given_name(name.person.first):
        yield open_to.union(*reaches.values()) if all(reaches.values()) else frozenset(), spellings
        return
    while any(reaches.values()):
        votes = Counter(state for reach in reaches.values() for state in reach)
        # Two markets that only meet in a third state do not make two Smiths one.
        homes = {spelling.state for spelling in reaches} & votes.keys()
        state = max(sorted(homes if name.is_partial and homes else votes), key=votes.__getitem__)
        group = [spelling for spelling, reach in reaches.items() if state in reach]
        yield open_to | frozenset.intersection(*map(reaches.pop, group)), group
    if reaches:
        yield frozenset(), list(reaches)


def _reach(name: SponsorName, spelling: Spelling) -> frozenset[str]:
    """A local race or a ballot measure is not worth a market that only grazes its state."""
    own = frozenset([spelling.state] if spelling.state else [])
    if name.is_measure:
        return own
    if name.traits.get("office", frozenset([""])) <= LOCAL_OFFICES:
        return main_states(spelling.market, None) | own
    return states_reached(spelling.market, spelling.state)


def aired_apart(one: SponsorName, other: SponsorName) -> bool:
    """Whether two names are too far apart, in years or in miles, to be one sponsor's."""
    return _is_of_another_election(one, other) or _is_of_another_region(one, other)


def _is_of_another_region(one: SponsorName, other: SponsorName) -> bool:
    """Two surnames alone, neither of which aired where the other's stations are."""
    if not (one.homes and other.homes and one.is_partial and other.is_partial):
        return False
    mine, theirs = (name.traits.get("reach", {NATIONWIDE}) for name in (one, other))
    is_printed = "state" in one.traits or "state" in other.traits
    is_national = NATIONWIDE in mine and NATIONWIDE in theirs
    return not (is_printed or is_national or one.homes & theirs or other.homes & mine)


def _is_of_another_election(one: SponsorName, other: SponsorName) -> bool:
    """Across elections, only the same full name, or the same person and office, is one sponsor."""
    if not (one.elections and other.elections and one.elections.isdisjoint(other.elections)):
        return False
    if one.is_of_one_election or other.is_of_one_election:
        return True
    if (
        other.homes
        and "state" not in other.traits
        and other.homes.isdisjoint(one.traits.get("state", other.homes))
    ):
        return True  # people move, and run again across the border
    offices = ["office" in name.traits for name in (one, other)]
    return any(offices) and not all(offices) and one.words != other.words
