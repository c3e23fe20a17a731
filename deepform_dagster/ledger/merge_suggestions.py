"""Ranks the sponsors that a reviewer may want to merge with one."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from deepform_dagster.ledger.linking.people import Likeness, likeness
from deepform_dagster.ledger.linking.sponsor_features import could_be
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName, parse_sponsor


def likeliest_first(own: Iterable[str], others: Mapping[str, Sequence[str]]) -> list[str]:
    """Orders the ids of `others`, given their names. Equally likely ones keep their order."""
    names = list(map(parse_sponsor, own))

    def closeness(other: str) -> int:
        pairs = product(names, map(parse_sponsor, others[other]))
        return max((_closeness(*pair) for pair in pairs), default=0)

    return sorted(others, key=closeness, reverse=True)


def _closeness(one: SponsorName, other: SponsorName) -> int:
    """The same person comes first, then a name that could be theirs, and a namesake last."""
    a, b = one.person, other.person
    if (
        a.first
        and b.first
        and a.last == b.last
        and Campaign.GROUP not in (one.campaign, other.campaign)
    ):
        return 3 if likeness(a.first, b.first) > Likeness.DIFFERENT else -1
    if could_be(one, other) or could_be(other, one):
        return 2
    return int(_names_candidate(one, other) or _names_candidate(other, one))


def _names_candidate(group: SponsorName, campaign: SponsorName) -> bool:
    return campaign.campaign > Campaign.NO_SIGN and campaign.person.last in group.words
