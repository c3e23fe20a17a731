"""From scored candidates to each field's possible values, decided together."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
from rapidfuzz import fuzz

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.mentions import without_suffix
from deepform_dagster.models.value_features import LEAST_NET_SHARE, is_usual_net
from deepform_dagster.schema.fields import FIELDS, FIELDS_OF_KIND, TYPE_OF_FIELD
from deepform_dagster.schema.kinds import BILLS
from deepform_dagster.values import Value, comparable

MOST_CANDIDATES = 12  # the rest have no chance worth adding up
MOST_CHOICES = 5
ALIKE = 80  # percent, of two readings of one name
LONGEST_FLIGHT_DAYS = 400
# An invoice that prints no order stands for one. About as often, OCR has lost the order's number.
ORDER_IS_UNPRINTED = 0.5
# How much a relation that holds, or one that cannot, multiplies the odds.
CONFIRMED, UNLIKELY, IMPOSSIBLE = 5.0, 0.02, 0.002


@dataclass
class Choice:
    value: Value | None  # None is "not printed"
    chance: float
    copies: list[Candidate] = field(default_factory=list)  # the likeliest first


def choose(
    found: Candidates, scores: dict[str, Floats], line_totals: Collection[Decimal]
) -> dict[str, list[Choice]]:
    """Gives each field's choices, the likeliest first."""
    choices = {
        name: _by_value(found.by_type[TYPE_OF_FIELD[name]], scores[name])
        if name in scores and name in FIELDS_OF_KIND[found.kind]
        else [Choice(None, 1.0)]
        for name in FIELDS
    }
    for name in ("advertiser", "agency"):
        _pool_spoilt_copies(choices[name], found)
    _weigh_lines(choices["gross_amount"], choices["net_amount"][0], line_totals)
    _weigh(choices["gross_amount"], choices["net_amount"], _amounts_fit)
    _weigh(choices["flight_from"], choices["flight_to"], _dates_fit)
    _weigh(choices["billing_from"], choices["billing_to"], _dates_fit)
    _weigh(choices["contract_num"], choices["linked_num"], _differ)
    _weigh(choices["advertiser"], choices["agency"], _differ)
    if found.kind in BILLS and choices["invoice_num"][0].value:
        _stand_in_for_order(choices["contract_num"], choices["invoice_num"][0])
    return choices


def _stand_in_for_order(orders: list[Choice], invoice: Choice) -> None:
    """Counts "no order", and the invoice's whole number, for that number without its suffix."""
    stem = without_suffix(str(invoice.value))
    own = [each for each in orders if each.value in (stem, invoice.value)]
    blank = [each for each in orders if each.value is None]
    chance = sum([each.chance for each in own])
    chance += sum([each.chance for each in blank]) * invoice.chance * ORDER_IS_UNPRINTED
    others = [each for each in orders if each.value not in (stem, invoice.value, None)]
    copies = next((each.copies for each in own if each.value == stem), invoice.copies)
    orders[:] = sorted([Choice(stem, chance, copies), *others], key=lambda each: -each.chance)


def _pool_spoilt_copies(choices: list[Choice], found: Candidates) -> None:
    """Counts for the likeliest name its copies on other pages that are cut off or outvoted."""
    best, *others = choices
    key = comparable(best.value)
    sheets = {found.places[copy.cells[0]][0] for copy in best.copies}
    for other in others:
        if not other.copies or any(found.places[c.cells[0]][0] in sheets for c in other.copies):
            continue
        own = comparable(other.value)
        is_cut = len(own) < len(key) - 1 and key.startswith(own[:-1])
        is_outvoted = len(other.copies) < len(best.copies) and fuzz.ratio(own, key) > ALIKE
        if is_cut or is_outvoted:
            best.chance, other.chance = best.chance + other.chance, 0.0


def _weigh_lines(grosses: list[Choice], net: Choice, line_totals: Collection[Decimal]) -> None:
    """Favors the gross that the lines add up to, unless they are at net rates."""
    if grosses[0].value == 0:  # a cancelled order's struck-out lines stay printed
        return
    is_net_only = grosses[0].value is None and net.value in line_totals
    for choice in grosses:
        if not isinstance(choice.value, Decimal) or not choice.value:
            continue
        if choice.value in line_totals:
            choice.chance *= 1 if is_net_only else CONFIRMED
        elif any(is_usual_net(total, choice.value) for total in line_totals):
            choice.chance *= UNLIKELY


def _by_value(candidates: list[Candidate], scores: Floats) -> list[Choice]:
    odds = np.exp(np.minimum(scores, 50))
    total = 1 + float(odds.sum())
    best = np.argsort(-odds, kind="stable")[:MOST_CANDIDATES]
    by_key = {"": Choice(None, 1 / total)}
    for index, chance in zip(best.tolist(), (odds[best] / total).tolist(), strict=True):
        mention = candidates[index].mention
        choice = by_key.get(mention.key)
        if choice is None:
            choice = by_key[mention.key] = Choice(mention.value, 0.0)
        choice.chance += chance
        choice.copies.append(candidates[index])
    return sorted(by_key.values(), key=lambda choice: -choice.chance)[:MOST_CHOICES]


def _weigh(firsts: list[Choice], seconds: list[Choice], fit: Callable[[Any, Any], float]) -> None:
    """Replaces the chances of two fields by those of the pair, given how well each pair fits."""
    joint = [[a.chance * b.chance * fit(a.value, b.value) for b in seconds] for a in firsts]
    total = sum(map(sum, joint))
    for choices, rows in ((firsts, joint), (seconds, zip(*joint, strict=True))):
        for choice, row in zip(choices, rows, strict=True):
            choice.chance = sum(row) / total
        choices.sort(key=lambda choice: -choice.chance)


def _amounts_fit(gross: Decimal | None, net: Decimal | None) -> float:
    if not gross or not net:
        return 1.0
    if is_usual_net(gross, net):
        return CONFIRMED
    return 1.0 if LEAST_NET_SHARE <= net / gross <= 1 else UNLIKELY


def _dates_fit(start: date | None, end: date | None) -> float:
    if start is None or end is None:
        return 1.0 if start is end else 0.2
    if start == end:  # more often one date taken twice than a flight of one day
        return 0.3
    return 1.0 if 0 < (end - start).days <= LONGEST_FLIGHT_DAYS else IMPOSSIBLE


def _differ(first: str | None, second: str | None) -> float:
    return IMPOSSIBLE if first and comparable(first) == comparable(second) else 1.0
