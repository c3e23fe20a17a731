"""What was ordered: the latest version of a buy's order."""

from collections.abc import Sequence
from decimal import Decimal

from deepform_dagster.ledger.entries import Entry
from deepform_dagster.ledger.versions import (
    NO_TOTAL,
    Tally,
    distinct,
    is_later,
    latest_of,
    still_filed,
)


def count_orders(
    orders: Sequence[Entry], *, invoiced: Decimal | None, is_part_of_rep_order: bool
) -> Tally:
    tally = Tally()
    versions = still_filed(orders, tally)
    priced = [entry for entry in versions if entry.gross_amount is not None]
    blank = [entry for entry in versions if entry.gross_amount is None]
    tally.reasons |= dict.fromkeys(blank, NO_TOTAL)
    if not priced:
        tally.doubts += ["the order has no total"] if blank else []
        return tally
    latest = latest_of(_without_stale_rep_orders(priced, is_part_of_rep_order), tally, invoiced)
    if later := [entry for entry in blank if not is_later(latest, entry)]:
        tally.doubts.append("a version with no total may be the latest")
        emptied = (entry for entry in later if _is_emptied(entry) and is_later(entry, latest))
        latest = next(emptied, latest)
    amount = latest.gross_amount or Decimal(0)
    if amount < 0:
        tally.doubts.append("the order's total is negative")
    if amount and any(_is_unanswered_cancellation(entry, latest, priced) for entry in priced):
        tally.doubts.append("the rep and the station disagree on whether it is cancelled")
    reason = "latest version of the order" if amount else "cancels the order"
    tally.count(latest, amount, reason, priced)
    return tally


def _without_stale_rep_orders(versions: list[Entry], is_part_of_rep_order: bool) -> list[Entry]:
    """A rep's order can be printed long after it was placed, so its date is not enough."""
    contracts = [entry for entry in versions if entry.kind == "contract"]
    if len(contracts) in (0, len(versions)) or is_part_of_rep_order:
        return contracts or versions
    contracts = list(distinct(contracts))
    amounts = {entry.gross_amount for entry in contracts}
    superseded = {old.gross_amount for old in contracts if any(is_later(c, old) for c in contracts)}

    def is_stale(rep: Entry) -> bool:
        if rep.gross_amount in amounts:
            return rep.gross_amount in superseded
        return rep.revision == 0 and rep.gross_amount != 0  # the contract was made from it

    return [entry for entry in versions if entry.kind == "contract" or not is_stale(entry)]


def _is_emptied(order: Entry) -> bool:
    """Some systems print a cancelled order as a header with no lines and no total."""
    return not (order.has_lines or order.net_amount or order.is_scanned or order.has_missing_pages)


def _is_unanswered_cancellation(order: Entry, latest: Entry, versions: Sequence[Entry]) -> bool:
    """One party's last word is $0, and the other's version counts."""
    if order.gross_amount or order.kind == latest.kind:
        return False
    is_revived = any(other.kind == order.kind and is_later(other, order) for other in versions)
    return not is_revived and (order.kind == "contract" or not is_later(latest, order))
