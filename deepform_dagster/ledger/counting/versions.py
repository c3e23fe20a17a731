"""Tells which version of an order or a bill is the latest."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal

from deepform_dagster.ledger.counting.entries import Entry
from deepform_dagster.ledger.counting.numbers import are_neighbors, is_misreading, reissue_mark
from deepform_dagster.schema.counting import BuyDoubt, BuyNote, Reason
from deepform_dagster.schema.kinds import ORDERS

_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True)
class Tally:
    """One of a buy's two totals, and how it came about."""

    amounts: dict[Entry, Decimal] = field(default_factory=dict)
    reasons: dict[Entry, tuple[Reason, Entry]] = field(default_factory=dict)
    """Why each document counts or not, and the document that the reason speaks of."""
    doubts: list[BuyDoubt] = field(default_factory=list)
    notes: list[BuyNote] = field(default_factory=list)

    @property
    def total(self) -> Decimal | None:
        return sum(self.amounts.values(), Decimal(0)) if self.amounts else None

    def count(self, entry: Entry, amount: Decimal, why: Reason, versions: Sequence[Entry]) -> None:
        """Counts one of the versions, and sets the others aside."""
        for other in versions:
            if other is not entry:
                is_old = differ(other, entry) or is_later(entry, other)
                self.reasons[other] = Reason.SUPERSEDED if is_old else Reason.REPEATS, entry
        self.amounts[entry] = amount
        self.reasons[entry] = why, entry

    def why(self, entry: Entry) -> str:
        reason, other = self.reasons[entry]
        return reason.value.format(document=other.citation)

    def set_aside(self, entries: Sequence[Entry], why: Reason, other: Entry | None = None) -> None:
        for entry in entries:
            self.reasons[entry] = why, other or entry


def still_filed(versions: Sequence[Entry], tally: Tally) -> list[Entry]:
    """Leaves out withdrawn versions, unless all are: stations remove good files after two years."""
    filed = [entry for entry in versions if not entry.is_withdrawn]
    if not filed:
        return list(versions)
    for entry in versions:
        if entry.is_withdrawn:
            tally.set_aside([entry], Reason.WITHDRAWN)
            if all(is_later(entry, other) and differ(entry, other) for other in filed):
                tally.doubts.append(BuyDoubt.LATER_WITHDRAWN)
    return filed


def differ(one: Entry, other: Entry) -> bool:
    return one.total != other.total


def is_later(one: Entry, other: Entry) -> bool:
    """Compares by what is printed. A rep and a station number their revisions separately."""
    if _is_one_series(one, other):
        mine, theirs = one.revision, other.revision
        if mine is not None and theirs is not None and mine != theirs:
            return mine > theirs
        if one.invoice_num != other.invoice_num and not _is_dated_later(other, one):
            mark, their_mark = reissue_mark(one.invoice_num), reissue_mark(other.invoice_num)
            if mark != their_mark:
                return mark > their_mark
    elif not differ(one, other):
        return False  # each confirms the other
    return _is_dated_later(one, other)


def _is_dated_later(one: Entry, other: Entry) -> bool:
    mine, theirs = one.revision_date, other.revision_date
    return bool(mine and theirs and mine > theirs)


def _is_one_series(one: Entry, other: Entry) -> bool:
    if one.number and other.number:
        numbers = one.number, other.number
        return one.number == other.number or is_misreading(*numbers) or are_neighbors(*numbers)
    return one.kind == other.kind


def copies_by_version(versions: Sequence[Entry]) -> dict[Entry, list[Entry]]:
    """Maps the first of each version to all its copies."""
    copies: dict[Hashable, list[Entry]] = defaultdict(list)
    for e in versions:
        copies[e.kind, e.number, e.invoice_num, e.revision_num, e.revision_date, e.total].append(e)
    return {same[0]: same for same in copies.values()}


def latest_of(versions: Sequence[Entry], tally: Tally, invoiced: Decimal | None = None) -> Entry:
    if len(versions) == 1:
        return versions[0]
    copies = copies_by_version(versions)
    rivals = [one for one in copies if not any(is_later(other, one) for other in copies)]
    rivals = rivals or list(copies)  # numbers and dates contradict one another
    latest = rivals[0]
    if any(differ(latest, rival) for rival in rivals):
        latest = _likeliest({rival: copies[rival] for rival in rivals}, tally, invoiced)
    elif all(copy.is_scanned for copy in copies[latest]) and any(
        _is_dated_later(other, latest) and differ(other, latest) for other in copies
    ):
        tally.doubts.append(BuyDoubt.UNKNOWN_ORDER)  # its revision number may be misread
    same = [entry for rival in rivals if not differ(rival, latest) for entry in copies[rival]]
    return max(same, key=_quality)


def _likeliest(rivals: dict[Entry, list[Entry]], tally: Tally, invoiced: Decimal | None) -> Entry:
    """Picks among versions that print nothing to order them by."""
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
        tally.notes.append(BuyNote.TOLD_BY_UPLOAD)
        return last
    tally.doubts.append(BuyDoubt.UNKNOWN_ORDER)
    return max(
        rivals,
        key=lambda rival: (
            rival.total == invoiced,
            # Little follows a cancellation.
            rival.kind in ORDERS and rival.total == 0 and is_read_well[rival],
            rival.kind != "rep_order",
            is_read_well[rival],
            rival.revision or 0,
            rival.revision_date or date.min,
            uploads[rival],
            -(rival.total or 0),  # the safer claim
        ),
    )


def _quality(entry: Entry) -> tuple[bool, bool, bool, bool]:
    """Ranks versions for the same amount by how much they say about their weeks."""
    return entry.lines_add_up, not entry.needs_review, entry.kind != "rep_order", bool(entry.period)
