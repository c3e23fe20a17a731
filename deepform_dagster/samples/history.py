"""The other documents that one buy leaves in a station's file."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from deepform_dagster.samples.content import SampleDocument, SampleLine, random_lines
from deepform_dagster.samples.words import digits
from deepform_dagster.values import monday_of


def rep_order(buy: SampleDocument) -> SampleDocument:
    """Makes the rep's order. A buy without a rep's number gets one that only this prints."""
    number = buy.rep_num or digits(buy.random("rep"), 7, 8)
    return replace(buy, form="rep_order", rep_num=number.lstrip("ECRWO0"))


def disclosure(buy: SampleDocument) -> SampleDocument:
    return replace(buy, form="disclosure")


def revised(order: SampleDocument, lines: tuple[SampleLine, ...] | None = None) -> SampleDocument:
    """Makes the next version, a day later: with these lines, or else with one more."""
    if lines is None:
        rng = order.random(f"revision {order.revision}")
        [added] = random_lines(rng, order.flight_from, order.flight_to, 1)
        lines = (*order.lines, replace(added, rate=rng.choice(order.lines or [added]).rate))
    issued = order.issued + timedelta(1)
    return replace(order, lines=lines, revision=order.revision + 1, issued=issued)


def cancelled(order: SampleDocument) -> SampleDocument:
    return revised(order, lines=())


def invoices(order: SampleDocument) -> list[SampleDocument]:
    """Makes an invoice for each broadcast month with spots. Together they bill the whole order."""
    months = sorted({broadcast_month(day) for line in order.lines for day in line.air_dates})
    return [
        replace(
            order,
            form="invoice",
            lines=lines_between(order, *month),
            invoice_num=f"{order.order_num}-{number}",
            billing=month,
            issued=month[1],
            revision=0,
        )
        for number, month in enumerate(months, start=1)
    ]


def credit_memo(invoice: SampleDocument, amount: Decimal | None = None) -> SampleDocument:
    """Gives back `amount`, or else the price of one spot."""
    credit = invoice.lines[0].rate if amount is None else amount
    issued = invoice.issued + timedelta(9)
    return replace(invoice, form="credit_memo", credit=credit, lines=(), issued=issued)


def history(
    buy: SampleDocument, *, revisions: int = 1, is_cancelled: bool = False
) -> list[SampleDocument]:
    """Makes a buy's orders and revisions, then its invoices and a credit, or its cancellation."""
    versions = [buy]
    for _ in range(revisions):
        versions.append(revised(versions[-1]))
    orders = [rep_order(buy), *versions] if buy.rep_num else versions
    if is_cancelled:
        return [*orders, cancelled(versions[-1])]
    bills = invoices(versions[-1])
    return [*orders, *bills, credit_memo(bills[-1])]


def broadcast_month(day: date) -> tuple[date, date]:
    """Gives the day's broadcast month: from the Monday on or before the 1st to the last Sunday."""
    first = (monday_of(day) + timedelta(6)).replace(day=1)
    following = (first + timedelta(31)).replace(day=1)
    return monday_of(first), monday_of(following) - timedelta(1)


def lines_between(order: SampleDocument, start: date, end: date) -> tuple[SampleLine, ...]:
    clipped = (
        replace(line, air_dates=tuple(day for day in line.air_dates if start <= day <= end))
        for line in order.lines
    )
    return tuple(line for line in clipped if line.air_dates)
