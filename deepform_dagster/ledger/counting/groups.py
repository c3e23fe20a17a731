"""Documents that are taken for one buy, and whether two such groups are at one station."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Hamming, LCSseq

from deepform_dagster.ledger.counting.entries import (
    ELECTION_CYCLE_DAYS,
    LONGEST_HIATUS_DAYS,
    Entry,
    Period,
    call_signs,
    days_apart,
    names_a_station,
    span,
)
from deepform_dagster.schema.counting import BuyDoubt, BuyNote

_SHORTEST_SURE_NUMBER = 5


@dataclass(slots=True, eq=False)
class Group:
    entries: list[Entry]
    places: frozenset[str]
    notes: tuple[BuyNote, ...] = ()
    doubts: tuple[BuyDoubt, ...] = ()
    """Both say how documents that do not share its number came to be in it."""

    def absorb(self, other: "Group") -> None:
        self.entries += other.entries
        if not other.places <= self.places:
            self.places |= other.places
        self.notes += other.notes
        self.doubts += other.doubts

    def has(self, kind: str) -> bool:
        return any(entry.kind == kind for entry in self.entries)

    @property
    def number(self) -> str:
        """The station's order number, unless it filed nothing."""
        return self.entries[0].number

    @property
    def sponsors(self) -> set[str]:
        return {entry.sponsor_id for entry in self.entries if entry.sponsor_id}

    @property
    def call_signs(self) -> set[str]:
        return {name for entry in self.entries for name in call_signs(entry.station)}

    @property
    def flight(self) -> Period | None:
        return span(entry.flight for entry in self.entries)

    @property
    def is_scanned(self) -> bool:
        return all(entry.is_scanned for entry in self.entries)

    @property
    def is_withdrawn(self) -> bool:
        return all(entry.is_withdrawn for entry in self.entries)


def same_buys(new: Group, groups: Sequence[Group]) -> list[Group]:
    """Picks, of the groups that a number or an amount ties to `new`, those that can be its buy."""
    if not groups:
        return []
    if sharing := [group for group in groups if not group.places.isdisjoint(new.places)]:
        fitting = [group for group in sharing if not _is_number_reused(new, group)]
        # A misfiled copy shares its filer with one buy, and its call sign with another.
        agreeing = [group for group in fitting if not print_other_stations(new, group)]
        return agreeing or [group for group in fitting if not _are_rival_papers(new, group)]
    possible = [
        group
        for group in groups
        if _may_be_one_station(new, group)
        and (new.sponsors & group.sponsors or _files(new) & _files(group))
        and not _is_number_reused(new, group)
    ]
    return [max(possible, key=lambda group: _likeness(new, group))] if possible else []


def sponsors_differ(one: Group, other: Group) -> bool:
    mine, theirs = one.sponsors, other.sponsors
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def print_other_stations(one: Group, other: Group) -> bool:
    """Tells whether their call signs differ by more than a slip of OCR."""
    mine, theirs = one.call_signs, other.call_signs
    if not (mine and theirs and mine.isdisjoint(theirs)):
        return False
    has_slip = any(_is_slip(a, b) for a in mine for b in theirs)
    return not (has_slip and (one.is_scanned or other.is_scanned))


def _are_rival_papers(one: Group, other: Group) -> bool:
    """Tells whether both have a document of one kind.

    Sister stations do bill each other's orders, but do not revise them.
    """
    return any(other.has(entry.kind or "") for entry in one.entries)


def _is_number_reused(one: Group, other: Group) -> bool:
    """Tells two buys with one number apart. It takes two signs, as either may be misread."""
    if sponsors_differ(one, other):
        is_short = any(0 < len(group.number) < _SHORTEST_SURE_NUMBER for group in (one, other))
        return is_short or days_apart(one.flight, other.flight) > 0
    gap = days_apart(one.flight, other.flight)
    if gap <= LONGEST_HIATUS_DAYS:
        return False
    mine, theirs = one.entries[0], other.entries[0]
    is_scanned_version = (one.is_scanned or other.is_scanned) and (
        mine.total == theirs.total or bool(mine.revision or theirs.revision)
    )
    has_misread_year = is_scanned_version or gap > ELECTION_CYCLE_DAYS
    return mine.election_year != theirs.election_year or not has_misread_year


def _may_be_one_station(one: Group, other: Group) -> bool:
    """Tells whether groups that share no place can still be at one station.

    One buy can be printed under a call sign and under a channel code, or under neither.
    """
    if not (names_a_station(one.places) and names_a_station(other.places)):
        return True
    if len(one.places) > 1 or len(other.places) > 1:
        return False
    [mine], [theirs] = one.places, other.places
    if mine.split()[0] == theirs.split()[0]:  # only one of them prints a radio station's band
        return not _are_rival_papers(one, other)
    return _is_slip(mine, theirs) and (one.is_scanned or other.is_scanned)


def _is_slip(one: str, other: str) -> bool:
    return one[0] == other[0] != "#" and Hamming.distance(one, other) == 1


def _files(group: Group) -> set[str]:
    return {entry.content for entry in group.entries}


def _likeness(one: Group, other: Group) -> int:
    return max((LCSseq.similarity(a, b) for a in one.places for b in other.places), default=0)
