"""What was invoiced: each of a buy's distinct invoices once, less its credits."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from deepform_dagster.ledger.entries import Entry, days_apart
from deepform_dagster.ledger.numbers import invoice_key, is_misreading
from deepform_dagster.ledger.versions import (
    NO_TOTAL,
    Tally,
    is_later,
    latest_of,
    still_filed,
)


def count_bills(bills: Sequence[Entry]) -> Tally:
    tally = Tally()
    replaced: list[tuple[Entry, Entry]] = []
    for copies in _distinct_bills(bills, tally):
        filed = still_filed(copies, tally)
        priced = [entry for entry in filed if entry.gross_amount is not None]
        tally.reasons |= dict.fromkeys(filed, NO_TOTAL)
        if not priced:
            tally.doubts.append("an invoice or credit has no total")
            continue
        latest = latest_of(priced, tally)
        if not latest.is_credit:
            tally.count(latest, _size(latest), "distinct invoice", priced)
            replaced += [(old, latest) for old in copies if is_later(latest, old)]
        elif reissue := next((new for old, new in replaced if _is_within(latest, old, new)), None):
            tally.reasons |= dict.fromkeys(priced, f"already taken off in {reissue.citation}")
            tally.doubts.append("a credit was taken to be within a corrected invoice")
        else:
            tally.count(latest, -_size(latest), "credit", priced)
    return tally


def doubts_about_bills(invoiced: Tally, ordered: Decimal | None) -> list[str]:
    """A station can bill a period again under a new number, and not file the credit between."""
    amounts = invoiced.amounts
    if len(amounts) < 2:
        return []
    is_within_order = ordered is not None and sum(amounts.values()) <= ordered
    standing = [bill for bill, amount in amounts.items() if -amount not in amounts.values()]
    doubts = []
    for one, other in combinations([bill for bill in standing if amounts[bill] > 0], 2):
        if days_apart(one.period, other.period):
            if _number(one) and _number(one) == _number(other):
                doubts.append("one invoice number bills two periods")
        elif one.period == other.period and amounts[one] == amounts[other]:
            doubts.append("two invoices have the same amount and dates")
        elif one.billing and other.billing and not is_within_order:
            doubts.append("two invoices bill the same days")
    return doubts


def _distinct_bills(bills: Sequence[Entry], tally: Tally) -> list[list[Entry]]:
    """Lists of documents that are each one bill. The credits come last."""
    found: list[list[Entry]] = []
    for bill in sorted(bills, key=lambda e: (e.is_credit, not _number(e), not e.billing_from)):
        copies = next((each for each in found if _is_same_bill(bill, each[0])), None)
        if copies is None:
            found.append(copies := [])
        elif _may_be_another(bill, copies):
            tally.doubts.append("a bill that was taken for a copy may be a second one")
        copies.append(bill)
    return found


def _is_same_bill(one: Entry, other: Entry) -> bool:
    # A number that has lost its suffix is still two invoices if it bills two periods.
    if one.is_credit != other.is_credit or days_apart(one.period, other.period):
        return False
    mine, theirs = _number(one), _number(other)
    is_same_size = _size(one) == _size(other)
    if mine and mine == theirs:
        # A credit memo prints the number of the invoice that it credits, which may have several.
        return is_same_size or not one.is_credit
    if mine and theirs and one.number not in (mine, theirs):
        is_scanned = bool(one.is_scanned or other.is_scanned)
        return is_same_size and is_scanned and is_misreading(mine, theirs)
    return is_same_size or bool(not one.is_credit and one.billing and one.period == other.period)


def _may_be_another(bill: Entry, copies: Sequence[Entry]) -> bool:
    if any(bill.document == copy.document for copy in copies):
        return False
    if bill.is_credit:
        return all(bill.revision_date != copy.revision_date for copy in copies)
    return not _number(bill) or _number(bill) != _number(copies[0])


def _is_within(credit: Entry, old: Entry, new: Entry) -> bool:
    """The credit reverses an invoice that was then issued again, or is the difference."""
    if _number(credit) not in ("", _number(new)):
        return False
    is_reversal = _size(credit) == _size(old) and not is_later(credit, new)
    return is_reversal or _size(credit) == _size(old) - _size(new) > 0


def _number(bill: Entry) -> str:
    return invoice_key(bill.invoice_num)


def _size(bill: Entry) -> Decimal:
    return abs(bill.gross_amount or Decimal(0))
