"""What was invoiced: each of a buy's distinct invoices once, less its credits."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from deepform_dagster.ledger.counting.entries import Entry, call_signs, days_apart
from deepform_dagster.ledger.counting.numbers import (
    invoice_key,
    is_misreading,
    is_variant,
    reissue_mark,
)
from deepform_dagster.ledger.counting.versions import Tally, is_later, latest_of, still_filed
from deepform_dagster.schema.counting import BuyDoubt, Reason


def count_bills(bills: Sequence[Entry]) -> Tally:
    tally = Tally()
    replaced: list[tuple[Entry, Entry]] = []
    for copies in _distinct_bills(bills, tally):
        filed = still_filed(copies, tally)
        priced = [entry for entry in filed if entry.total is not None]
        tally.set_aside(filed, Reason.NO_TOTAL)
        if not priced:
            tally.doubts.append(BuyDoubt.BILL_WITHOUT_TOTAL)
            continue
        latest = latest_of([each for each in priced if not each.is_net_only] or priced, tally)
        if any(each.is_net_only and is_later(each, latest) for each in priced):
            tally.doubts.append(BuyDoubt.LATER_NET_ONLY)
        if not latest.is_credit:
            tally.count(latest, _size(latest), Reason.INVOICE, priced)
            replaced += [(old, latest) for old in copies if is_later(latest, old)]
        elif reissue := next((new for old, new in replaced if _is_within(latest, old, new)), None):
            tally.set_aside(priced, Reason.WITHIN_REISSUE, reissue)
            tally.doubts.append(BuyDoubt.CREDIT_WITHIN_REISSUE)
        else:
            tally.count(latest, -_size(latest), Reason.CREDIT, priced)
    return tally


def doubts_about_bills(invoiced: Tally, ordered: Decimal | None) -> list[BuyDoubt]:
    """Finds bills that may repeat another. A station can bill again and not file the credit."""
    amounts = invoiced.amounts
    doubts = [BuyDoubt.CREDITS_EXCEED_INVOICES] if _is_over_credited(amounts) else []
    if len(amounts) < 2:
        return doubts
    credits = [(_number(bill), amount) for bill, amount in amounts.items() if amount < 0]
    doubts += [BuyDoubt.EQUAL_CREDITS] if len(set(credits)) < len(credits) else []
    is_within_order = ordered is not None and sum(amounts.values()) <= ordered
    standing = [bill for bill, amount in amounts.items() if -amount not in amounts.values()]
    for one, other in combinations([bill for bill in standing if amounts[bill] > 0], 2):
        if days_apart(one.period, other.period):
            if _number(one) and _number(one) == _number(other):
                doubts.append(BuyDoubt.TWO_PERIODS)
        elif one.period == other.period and amounts[one] == amounts[other]:
            doubts.append(BuyDoubt.EQUAL_INVOICES)
        elif not is_within_order and (
            (one.billing and other.billing) or is_variant(one.invoice_num, other.invoice_num)
        ):
            doubts.append(BuyDoubt.SAME_DAYS)
    return doubts


def _is_over_credited(amounts: dict[Entry, Decimal]) -> bool:
    """Checks the whole buy, and each invoice that a credit names."""
    invoices = {_number(bill) for bill in amounts if not bill.is_credit}
    named = {_number(bill) for bill in amounts if bill.is_credit} & invoices
    return sum(amounts.values()) < 0 or any(
        sum(amount for bill, amount in amounts.items() if _number(bill) == number) < 0
        for number in named
    )


def _distinct_bills(bills: Sequence[Entry], tally: Tally) -> list[list[Entry]]:
    """Groups the documents that are one bill. The credits come last."""
    found: list[list[Entry]] = []
    for bill in sorted(bills, key=lambda e: (e.is_credit, not _number(e), not e.billing_from)):
        copies = next((each for each in found if _is_same_bill(bill, each[0])), None)
        if copies is None:
            found.append(copies := [])
        elif _may_be_another(bill, copies):
            tally.doubts.append(BuyDoubt.TAKEN_FOR_COPY)
        copies.append(bill)
    return found


def _is_same_bill(one: Entry, other: Entry) -> bool:
    # A number that has lost its suffix is still two invoices if it bills two periods.
    if one.is_credit != other.is_credit or days_apart(one.period, other.period):
        return False
    if one.station != other.station and _are_for_two_stations(one, other):
        return False
    if one.is_credit and _are_two_credits(one, other):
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


def _are_for_two_stations(one: Entry, other: Entry) -> bool:
    """Tells whether two bills print different call signs.

    The stations of a joint order can each bill their part under one number.
    """
    mine, theirs = call_signs(one.station), call_signs(other.station)
    is_read_well = not (one.is_scanned or other.is_scanned)
    return bool(mine and theirs) and mine.isdisjoint(theirs) and is_read_well


def _are_two_credits(one: Entry, other: Entry) -> bool:
    """Tells two credits from copies of one, which have one date and are not in one file."""
    dates = {one.revision_date, other.revision_date}
    is_in_one_file = one.content == other.content and one.first_page != other.first_page
    return is_in_one_file or len(dates - {None}) == 2


def _may_be_another(bill: Entry, copies: Sequence[Entry]) -> bool:
    if any(bill.document == copy.document for copy in copies):
        return False
    # `-1A` and `-1B` can be an invoice's two halves.
    marks = {reissue_mark(each.invoice_num) for each in (bill, *copies)}
    is_half = {"a", "b"} <= marks and "" not in marks
    is_refiled = bill.is_filed_by_group and all(bill.facility_id != c.facility_id for c in copies)
    if bill.is_credit:
        return not is_refiled
    return is_half or not _number(bill) or _number(bill) != _number(copies[0])


def _is_within(credit: Entry, old: Entry, new: Entry) -> bool:
    """Tells whether the credit reverses an invoice that was reissued, or is the difference."""
    if _number(credit) not in ("", _number(new)):
        return False
    is_reversal = _size(credit) == _size(old) and not is_later(credit, new)
    return is_reversal or _size(credit) == _size(old) - _size(new) > 0


def _number(bill: Entry) -> str:
    return invoice_key(bill.invoice_num)


def _size(bill: Entry) -> Decimal:
    return abs(bill.total or Decimal(0))
