"""Tells which version of an order or a bill is the latest."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal

from deepform_dagster.ledger.entries import Entry
from deepform_dagster.ledger.numbers import is_misreading
from deepform_dagster.schema.kinds import ORDERS

UNKNOWN_ORDER = "which version is the latest can't be told"
NO_TOTAL = "no total was found on it"
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True)
class Tally:
    """One of a buy's two totals, and how it came about."""

    amounts: dict[Entry, Decimal] = field(default_factory=dict)
    reasons: dict[Entry, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> Decimal | None:
        return sum(self.amounts.values(), Decimal(0)) if self.amounts else None

    def count(self, entry: Entry, amount: Decimal, reason: str, versions: Sequence[Entry]) -> None:
        for other in versions:
            is_old = differ(other, entry) or is_later(entry, other)
            self.reasons[other] = f"{'superseded by' if is_old else 'repeats'} {entry.citation}"
        self.amounts[entry] = amount
        self.reasons[entry] = reason
        if entry.is_summed:
            self.doubts.append(f"no total was found on {entry.citation}, so its lines were added")
        if entry.is_withdrawn:
            self.doubts.append("it rests on a file that was withdrawn and not replaced")

    @property
    def in_doubt(self) -> list[Entry]:
        """A credit shares the doubt of its invoices, or the part would exceed the whole."""
        unchecked = [entry for entry in self.amounts if entry.needs_review]
        is_all = self.doubts or (unchecked and min(self.amounts.values()) < 0)
        return list(self.amounts) if is_all else unchecked


def still_filed(versions: Sequence[Entry], tally: Tally) -> list[Entry]:
    """Stations withdraw mistakes, but also good files after two years, so a sole copy counts."""
    filed = [entry for entry in versions if not entry.is_withdrawn]
    if not filed:
        return list(versions)
    for entry in versions:
        if entry.is_withdrawn:
            tally.reasons[entry] = "withdrawn, and another version is still filed"
            if all(is_later(entry, other) and differ(entry, other) for other in filed):
                tally.doubts.append("a later version was withdrawn")
    return filed


def differ(one: Entry, other: Entry) -> bool:
    return one.gross_amount != other.gross_amount


def is_later(one: Entry, other: Entry) -> bool:
    """By what is printed. A rep and a station number their revisions separately."""
    if _is_one_series(one, other):
        mine, theirs = one.revision, other.revision
        if mine is not None and theirs is not None and mine != theirs:
            return mine > theirs
    elif not differ(one, other):
        return False  # each confirms the other
    return _is_dated_later(one, other)


def _is_dated_later(one: Entry, other: Entry) -> bool:
    mine, theirs = one.revision_date, other.revision_date
    return bool(mine and theirs and mine > theirs)


def _is_one_series(one: Entry, other: Entry) -> bool:
    if one.number and other.number:
        return one.number == other.number or is_misreading(one.number, other.number)
    return one.kind == other.kind


def distinct(versions: Sequence[Entry]) -> dict[Entry, list[Entry]]:
    """The first of each version, and all its copies."""
    copies: dict[Hashable, list[Entry]] = defaultdict(list)
    for e in versions:
        copies[e.kind, e.number, e.revision_num, e.revision_date, e.gross_amount].append(e)
    return {same[0]: same for same in copies.values()}


def latest_of(versions: Sequence[Entry], tally: Tally, invoiced: Decimal | None = None) -> Entry:
    if len(versions) == 1:
        return versions[0]
    copies = distinct(versions)
    rivals = [one for one in copies if not any(is_later(other, one) for other in copies)]
    rivals = rivals or list(copies)  # numbers and dates contradict one another
    latest = rivals[0]
    if any(differ(latest, rival) for rival in rivals):
        latest = _likeliest({rival: copies[rival] for rival in rivals}, tally, invoiced)
    elif all(copy.is_scanned for copy in copies[latest]) and any(
        _is_dated_later(other, latest) and differ(other, latest) for other in copies
    ):
        tally.doubts.append(UNKNOWN_ORDER)  # its revision number may be misread
    same = [entry for rival in rivals if not differ(rival, latest) for entry in copies[rival]]
    return max(same, key=_quality)


def _likeliest(rivals: dict[Entry, list[Entry]], tally: Tally, invoiced: Decimal | None) -> Entry:
    """Of versions that print nothing to order them by."""
    # A version dates from its first upload, so filing an old one again changes nothing.
    uploads = {
        rival: min((copy.uploaded_at for copy in copies if copy.uploaded_at), default=_NEVER)
        for rival, copies in rivals.items()
    }
    is_read_well = {rival: not all(e.needs_review for e in rivals[rival]) for rival in rivals}
    last = max(rivals, key=uploads.__getitem__)
    # A batch is uploaded in any order, and a rep's order often after the contract made from it.
    if is_read_well[last] and all(
        time != _NEVER and rival.kind == last.kind and (uploads[last] - time).days >= 1
        for rival, time in uploads.items()
        if differ(rival, last)
    ):
        tally.notes.append("the latest version was told by its upload day")
        return last
    tally.doubts.append(UNKNOWN_ORDER)
    return max(
        rivals,
        key=lambda rival: (
            rival.gross_amount == invoiced,
            # Little follows a cancellation.
            rival.kind in ORDERS and rival.gross_amount == 0 and is_read_well[rival],
            rival.kind != "rep_order",
            is_read_well[rival],
            rival.revision or 0,
            rival.revision_date or date.min,
            uploads[rival],
            -(rival.gross_amount or 0),  # the safer claim
        ),
    )


def _quality(entry: Entry) -> tuple[bool, bool, bool, bool]:
    """Among versions for the same amount, the one that says most about its weeks."""
    return entry.lines_add_up, not entry.needs_review, entry.kind != "rep_order", bool(entry.period)
