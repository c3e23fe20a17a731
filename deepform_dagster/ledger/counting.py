"""Decides which of a buy's documents count: the latest order, and each distinct bill once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from deepform_dagster.ledger.entries import BILLS, ORDERS, Entry, Period, number_key
from deepform_dagster.values import comparable

UNKNOWN_ORDER = "which version is the latest can't be told"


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

    def count(self, entry: Entry, amount: Decimal, reason: str) -> None:
        self.amounts[entry] = amount
        self.reasons[entry] = reason
        if entry.is_withdrawn:
            self.doubts.append("it rests on a file that was withdrawn and not replaced")


def count_orders(entries: Sequence[Entry], *, is_part_of_rep_order: bool) -> Tally:
    tally = Tally()
    versions = _still_filed([entry for entry in entries if entry.kind in ORDERS], tally)
    priced = [entry for entry in versions if entry.gross_amount is not None]
    blank = [entry for entry in versions if entry.gross_amount is None]
    tally.reasons |= dict.fromkeys(blank, "no total was found on it")
    if not priced:
        tally.doubts += ["the order has no total"] if blank else []
        return tally
    latest = _latest(_without_stale_rep_orders(priced, is_part_of_rep_order), tally)
    if later := [entry for entry in blank if not _is_later(latest, entry)]:
        tally.doubts.append("a version with no total may be the latest")
        emptied = (entry for entry in later if _is_emptied(entry) and _is_later(entry, latest))
        latest = next(emptied, latest)
    amount = latest.gross_amount or Decimal(0)
    if amount < 0:
        tally.doubts.append("the order's total is negative")
    _explain(priced, latest, tally)
    tally.count(latest, amount, "latest version of the order" if amount else "cancels the order")
    return tally


def count_bills(entries: Sequence[Entry]) -> Tally:
    tally = Tally()
    for copies in _distinct_bills([entry for entry in entries if entry.kind in BILLS], tally):
        filed = _still_filed(copies, tally)
        priced = [entry for entry in filed if entry.gross_amount is not None]
        tally.reasons |= dict.fromkeys(filed, "no total was found on it")
        if not priced:
            tally.doubts.append("an invoice or credit has no total")
            continue
        latest = _latest(priced, tally)
        _explain(priced, latest, tally)
        amount = latest.gross_amount or Decimal(0)
        if _is_credit(latest):
            tally.count(latest, -abs(amount), "credit")
        else:
            tally.count(latest, amount, "distinct invoice")
    billed = [(amount, entry.period) for entry, amount in tally.amounts.items()]
    dated = [bill for bill in billed if all(bill)]
    if len(set(dated)) < len(dated):
        tally.doubts.append("two invoices have the same amount and dates")
    return tally


def _still_filed(versions: Sequence[Entry], tally: Tally) -> list[Entry]:
    """Stations withdraw mistakes, but also good files after two years, so a sole copy counts."""
    filed = [entry for entry in versions if not entry.is_withdrawn]
    if not filed:
        return list(versions)
    for entry in versions:
        if entry.is_withdrawn:
            tally.reasons[entry] = "withdrawn, and another version is still filed"
            if all(_is_later(entry, other) and _differ(entry, other) for other in filed):
                tally.doubts.append("a later version was withdrawn")
    return filed


def _without_stale_rep_orders(versions: list[Entry], is_part_of_rep_order: bool) -> list[Entry]:
    """Whatever its date, a rep's order for what a superseded contract says is that version."""
    contracts = list({_stamp(e): e for e in versions if e.kind == "contract"}.values())
    if not contracts or all(entry.kind == "contract" for entry in versions):
        return versions
    stale = {old.gross_amount for old in contracts if any(_is_later(c, old) for c in contracts)}
    return [
        entry
        for entry in versions
        if entry.kind == "contract" or not (is_part_of_rep_order or entry.gross_amount in stale)
    ]


def _is_emptied(order: Entry) -> bool:
    """Some systems print a cancelled order as a header with no lines and no total."""
    return not (order.has_lines or order.is_scanned or order.has_missing_pages)


def _is_credit(bill: Entry) -> bool:
    return bill.kind == "credit_memo" or (bill.gross_amount or 0) < 0


def _differ(one: Entry, other: Entry) -> bool:
    return one.gross_amount != other.gross_amount


def _distinct_bills(bills: Sequence[Entry], tally: Tally) -> list[list[Entry]]:
    """Lists of documents that are each one bill."""
    numbered: dict[Hashable, list[list[Entry]]] = defaultdict(list)
    by_amount: dict[Hashable, list[list[Entry]]] = defaultdict(list)
    for bill in sorted(bills, key=lambda bill: (not bill.invoice_num, not bill.billing_from)):
        amount = (_is_credit(bill), abs(bill.gross_amount or 0))
        number = comparable(bill.invoice_num).lstrip("0")
        # A credit memo prints the number of the invoice that it credits, which may have several.
        key = (number, amount) if _is_credit(bill) or not number else number
        known = numbered[key] if number else by_amount[amount]
        copies = next((each for each in known if _periods_agree(bill, each[0])), None)
        if copies is None:
            tally.doubts += ["one invoice number bills two periods"] if number and known else []
            numbered[key].append(copies := [])
            by_amount[amount].append(copies)
        elif _may_be_another(bill, copies):
            tally.doubts.append("a bill that was taken for a copy may be a second one")
        copies.append(bill)
    return [copies for each in numbered.values() for copies in each]


def _periods_agree(one: Entry, other: Entry) -> bool:
    """A number that has lost its suffix is still two invoices if it bills two periods."""
    first, second = _billing_period(one), _billing_period(other)
    return not (first and second) or (first[0] <= second[1] and second[0] <= first[1])


def _billing_period(bill: Entry) -> Period | None:
    return bill.period if bill.billing_from or not bill.invoice_num else None


def _may_be_another(bill: Entry, copies: Sequence[Entry]) -> bool:
    if any(bill.document == copy.document for copy in copies):
        return False
    if _is_credit(bill):
        return all(bill.revision_date != copy.revision_date for copy in copies)
    return not bill.invoice_num


def _is_later(one: Entry, other: Entry) -> bool:
    """By what is printed. A rep and a station number their revisions separately."""
    mine, theirs = one.revision, other.revision
    if mine is not None and theirs is not None and mine != theirs and _is_one_series(one, other):
        return mine > theirs
    if one.revision_date and other.revision_date:
        return one.revision_date > other.revision_date
    return False


def _is_one_series(one: Entry, other: Entry) -> bool:
    numbers = {number_key(one.contract_num), number_key(other.contract_num)} - {""}
    return one.kind == other.kind and len(numbers) < 2


def _stamp(entry: Entry) -> Hashable:
    return entry.kind, entry.contract_num, entry.revision, entry.revision_date, entry.gross_amount


def _latest(versions: Sequence[Entry], tally: Tally) -> Entry:
    if len(versions) == 1:
        return versions[0]
    copies: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in versions:
        copies[_stamp(entry)].append(entry)
    distinct = [same[0] for same in copies.values()]
    rivals = [one for one in distinct if not any(_is_later(other, one) for other in distinct)]
    rivals = rivals or distinct  # numbers and dates contradict one another
    if any(_differ(rivals[0], rival) for rival in rivals):
        rivals = _by_upload({rival: copies[_stamp(rival)] for rival in rivals}, tally)
    latest = max(rivals, key=_likelihood_of_being_latest)
    same = [
        entry for rival in rivals if not _differ(rival, latest) for entry in copies[_stamp(rival)]
    ]
    return max(same, key=_quality)


def _by_upload(rivals: dict[Entry, list[Entry]], tally: Tally) -> list[Entry]:
    """A version dates from its first upload, so filing an old one again changes nothing."""
    uploads = {
        rival: min(times)
        for rival, copies in rivals.items()
        if (times := [copy.uploaded_at for copy in copies if copy.uploaded_at])
    }
    # A rep's order is often filed after the contract that was made from it.
    if len(uploads) < len(rivals) or len({rival.kind for rival in rivals}) > 1:
        tally.doubts.append(UNKNOWN_ORDER)
        return list(rivals)
    last = max(uploads.values())
    that_day = [rival for rival, time in uploads.items() if (last - time).days < 1]
    if any(_differ(that_day[0], rival) for rival in that_day):
        tally.doubts.append(UNKNOWN_ORDER)  # a batch is uploaded in any order
        return that_day
    tally.notes.append("the latest version was told by its upload day")
    return that_day


def _likelihood_of_being_latest(entry: Entry) -> tuple[bool, bool, int, date, Decimal]:
    """Nothing follows a cancellation. Failing all else, the smaller amount is the safer claim."""
    return (
        entry.kind in ORDERS and entry.gross_amount == 0,
        entry.kind != "rep_order",
        entry.revision or 0,
        entry.revision_date or date.min,
        -(entry.gross_amount or Decimal(0)),
    )


def _quality(entry: Entry) -> tuple[bool, bool, bool, bool]:
    """Among versions for the same amount, the one that says most about its weeks."""
    return entry.lines_add_up, not entry.needs_review, entry.kind != "rep_order", bool(entry.period)


def _explain(versions: Sequence[Entry], latest: Entry, tally: Tally) -> None:
    for entry in versions:
        if _differ(entry, latest) or _is_later(latest, entry):
            tally.reasons[entry] = f"superseded by {latest.citation}"
        else:
            tally.reasons[entry] = f"repeats {latest.citation}"
