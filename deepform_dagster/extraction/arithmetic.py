"""Checks a document's gross against its net, its commission and its lines."""

from collections.abc import Collection
from decimal import Decimal

from rapidfuzz.distance import Levenshtein

from deepform_dagster.extraction.evidence import Finding
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.value_features import NET_SHARE, is_usual_net
from deepform_dagster.schema.table import Row
from deepform_dagster.values import CENT, comparable

NEARLY = Decimal("0.02")  # a net this close to the usual share was meant to be that share
LINES_FAR_OFF = Decimal("0.5")  # of the gross; no slip of the line reader explains so much


def is_net_of(gross: Decimal, net: Decimal, found: Candidates) -> bool:
    """Tells whether the usual commission, or those that are printed, lead from one to the other."""
    if is_usual_net(gross, net):
        return True
    if not gross or not 0.5 < net / gross < 1:
        return False
    after_agency = (gross * Decimal(NET_SHARE)).quantize(CENT)
    return _is_printed(gross - net, found) or _is_printed(after_agency - net, found)


def checked_sums(
    findings: dict[str, Finding], line_totals: Collection[Decimal], found: Candidates
) -> dict[str, Finding]:
    """Gives the gross and the net, marked where the arithmetic confirms them.

    A gross that OCR got one digit wrong in is replaced, if two other figures agree on what it was.
    """
    gross, net = findings["gross_amount"], findings["net_amount"]
    if not isinstance(gross.value, Decimal):
        return {}
    is_summed = gross.value in line_totals
    if not isinstance(net.value, Decimal):
        return {"gross_amount": gross._replace(is_confirmed=is_summed)}
    has_net = is_net_of(gross.value, net.value, found)
    if not (is_summed or has_net) and gross.legibility < 1:
        implied = (net.value / Decimal(NET_SHARE)).quantize(Decimal("0.1")).quantize(CENT)
        witnessed = [total for total in line_totals if is_usual_net(total, net.value)]
        witnessed += [implied] if _is_printed(implied - net.value, found) else []
        for meant in witnessed:
            if Levenshtein.distance(comparable(meant), comparable(gross.value)) == 1:
                gross, has_net = gross._replace(value=meant), True
                break
    return {
        "gross_amount": gross._replace(is_confirmed=is_summed or has_net),
        "net_amount": net._replace(is_confirmed=has_net),
    }


def net_disagrees(gross: Finding, net: Finding) -> bool:
    """Tells whether the net is nearly the usual share of an unconfirmed gross, or is over it."""
    if gross.is_confirmed or type(gross.value) is not Decimal or type(net.value) is not Decimal:
        return False
    share = net.value / gross.value if gross.value else Decimal(1)
    return abs(share - Decimal(NET_SHARE)) < NEARLY or not 0.5 < share < Decimal("1.1")


def lines_disagree(gross: Finding, line_items: list[Row]) -> bool:
    """Tells whether the lines cast doubt on the gross. One that its net confirms bears more.

    A cancelled order is worth nothing, though its lines stay printed.
    """
    if not (line_items and gross.value and isinstance(gross.value, Decimal)):
        return False
    allowed = LINES_FAR_OFF * abs(gross.value) if gross.is_confirmed else 0
    return bool(abs(sum([item["amount"] for item in line_items]) - gross.value) > allowed)


def lines_add_up(line_items: list[Row], gross: object) -> bool:
    return bool(line_items) and sum([item["amount"] for item in line_items]) == gross


def _is_printed(amount: Decimal, found: Candidates) -> bool:
    return any(("amount", comparable(each)) in found.counts for each in (amount, -amount) if each)
