"""What was ordered: the latest version of a buy's order."""

from collections.abc import Sequence
from decimal import Decimal

from deepform_dagster.ledger.counting.entries import (
    ELECTION_CYCLE_DAYS,
    LONGEST_HIATUS_DAYS,
    Entry,
    call_signs,
    days_apart,
)
from deepform_dagster.ledger.counting.versions import (
    Tally,
    copies_by_version,
    differ,
    is_later,
    latest_of,
    still_filed,
)
from deepform_dagster.schema.counting import BuyDoubt, Reason

_NET_SHARE = Decimal("0.85")
_ROUNDING = Decimal("0.0005")  # of a total; systems round a commission in several ways
_LONGEST_POSTPONEMENT_DAYS = 30


def count_orders(
    orders: Sequence[Entry], *, invoiced: Decimal | None, is_part_of_rep_order: bool
) -> Tally:
    tally = Tally()
    if len(orders) == 1 and (total := orders[0].total) and total > 0:  # the commonest case
        tally.count(orders[0], total, Reason.LATEST, ())
        return tally
    versions = still_filed(orders, tally)
    priced = [entry for entry in versions if entry.total is not None]
    blank = [entry for entry in versions if entry.total is None]
    tally.set_aside(blank, Reason.NO_TOTAL)
    if not priced:
        tally.doubts += [BuyDoubt.NO_TOTAL] if blank else []
        return tally
    gross = [entry for entry in priced if not _is_in_net_dollars(entry, priced)] or priced
    if wider := [entry for entry in gross if _covers_more_stations(entry, gross)]:
        tally.doubts.append(BuyDoubt.WIDER_REP_ORDER)
    own = [entry for entry in gross if entry not in wider]
    latest = latest_of(_without_stale_rep_orders(own, is_part_of_rep_order), tally, invoiced)
    if later := [entry for entry in blank if not is_later(latest, entry)]:
        tally.doubts.append(BuyDoubt.LATER_WITHOUT_TOTAL)
        emptied = (entry for entry in later if _is_emptied(entry) and is_later(entry, latest))
        latest = next(emptied, latest)
    amount = latest.total or Decimal(0)
    if amount < 0:
        tally.doubts.append(BuyDoubt.NEGATIVE_ORDER)
    for other in priced:
        if other is latest:
            continue
        if amount and _is_unanswered_cancellation(other, latest, priced):
            tally.doubts.append(BuyDoubt.DISPUTED_CANCELLATION)
        if other not in gross and is_later(other, latest) and not is_net_version_of(other, latest):
            tally.doubts += [] if is_part_of_rep_order else [BuyDoubt.LATER_NET_ONLY]
        if _may_be_another_order(other, latest):
            tally.doubts.append(BuyDoubt.OTHER_DAYS)
    tally.count(latest, amount, Reason.LATEST if amount else Reason.CANCELS, priced)
    return tally


def net_of(gross: Decimal) -> Decimal:
    """Takes off the usual commission of an agency."""
    return round(gross * _NET_SHARE, 2)


def is_net_version_of(one: Entry, other: Entry) -> bool:
    """Tells whether one's total is the other's after the agency's commission."""
    if not (one.total and other.total) or one.total == other.total:
        return False
    nets = other.net_amount, net_of(other.total)
    return any(net and abs(one.total - net) <= _ROUNDING * net for net in nets)


def _is_in_net_dollars(order: Entry, versions: Sequence[Entry]) -> bool:
    """Tells whether an order is in net dollars, which an agency's may be without saying so."""
    return order.is_net_only or (
        order.may_be_agencys
        and any(not other.may_be_agencys and is_net_version_of(order, other) for other in versions)
    )


def _covers_more_stations(order: Entry, versions: Sequence[Entry]) -> bool:
    """Tells whether an agency's order covers several stations, and the contract only one.

    The other stations file contracts of their own, which are other buys.
    """
    return (order.kind == "rep_order" and order.has_stations) and any(
        other.kind == "contract"
        and len(call_signs(other.station)) == 1
        and not other.has_stations
        and differ(order, other)
        for other in versions
    )


def _may_be_another_order(old: Entry, latest: Entry) -> bool:
    """Tells whether a version is for days far from those of the latest.

    A revision can move a flight, but a station can also use a number again.
    """
    is_numbered = None not in (old.revision, latest.revision) and old.revision != latest.revision
    if not (old.flight and latest.flight):
        first, last = old.revision_date, latest.revision_date
        return bool(first and last and abs((last - first).days) > LONGEST_HIATUS_DAYS)
    is_postponed = is_numbered and old.flight < latest.flight
    most = LONGEST_HIATUS_DAYS if is_postponed else _LONGEST_POSTPONEMENT_DAYS
    # Flights further apart than one election are of a misread year.
    return most < days_apart(old.flight, latest.flight) <= ELECTION_CYCLE_DAYS


def _without_stale_rep_orders(versions: list[Entry], is_part_of_rep_order: bool) -> list[Entry]:
    """Drops a rep's orders that a contract followed, though they may be printed after it."""
    contracts = [entry for entry in versions if entry.kind == "contract"]
    if len(contracts) in (0, len(versions)) or is_part_of_rep_order:
        return contracts or versions
    contracts = list(copies_by_version(contracts))
    amounts = {entry.total for entry in contracts}
    superseded = {old.total for old in contracts if any(is_later(c, old) for c in contracts)}

    def is_stale(rep: Entry) -> bool:
        if rep.total in amounts:
            return rep.total in superseded
        return rep.revision == 0 and rep.total != 0  # the contract was made from it

    return [entry for entry in versions if entry.kind == "contract" or not is_stale(entry)]


def _is_emptied(order: Entry) -> bool:
    """Tells whether an order is a bare header, as some systems print a cancelled one."""
    return not (order.has_lines or order.is_scanned or order.has_missing_pages)


def _is_unanswered_cancellation(order: Entry, latest: Entry, versions: Sequence[Entry]) -> bool:
    """Tells whether one party's last word is $0, while the other's version counts."""
    if order.total or order.kind == latest.kind:
        return False
    is_revived = any(other.kind == order.kind and is_later(other, order) for other in versions)
    return not is_revived and (order.kind == "contract" or not is_later(latest, order))
