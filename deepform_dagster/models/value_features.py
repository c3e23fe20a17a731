"""What the ranker sees of each type of value: an amount's arithmetic, a number's shape."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import cast

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.mentions import CALL_SIGN
from deepform_dagster.models.name_features import Columns, name_features, text_features
from deepform_dagster.schema.fields import ValueType

NET_SHARE = 0.85  # the usual agency commission is 15%
LEAST_NET_SHARE = 0.69  # with a rep's commission too
_LEFT, _ABOVE, _RIGHT, _BELOW = range(1, 5)
_DASHES = ("-", "\N{EN DASH}", "to", "thru", "through")


def is_usual_net(gross: Decimal, net: Decimal) -> bool:
    return abs(float(gross) * NET_SHARE - float(net)) < 0.05


def _amount_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    signed = np.array([float(cast(Decimal, mention.value)) for mention, _ in candidates])
    amounts = np.abs(signed)
    others = np.unique(amounts[amounts > 0])[-40:]

    def is_printed(wanted: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Tells whether each amount is printed, but for rounding."""
        return np.searchsorted(others, wanted + 0.03) > np.searchsorted(others, wanted - 0.03)

    shares = others / np.maximum(amounts[:, None], 0.01)
    could_be_net = (shares > LEAST_NET_SHARE) & (shares < 0.96)
    could_be_gross = (shares < 1 / LEAST_NET_SHARE) & (shares > 1 / 0.96)
    has_difference = is_printed(np.abs(amounts[:, None] - others))
    return {
        "sign": np.sign(signed),
        # A cancelled order's total is zero, so size says nothing against a zero.
        "share_of_largest": np.where(signed == 0, 1, amounts / max(amounts.max(), 1)),
        "larger_count": np.where(signed == 0, 0, (shares > 1).sum(axis=1)),
        "has_cents": amounts % 1 > 0,
        "net_is_printed": is_printed(amounts * NET_SHARE),
        "gross_is_printed": is_printed(amounts / NET_SHARE),
        "commission_is_printed": is_printed(amounts * (1 - NET_SHARE)),
        "is_commission": is_printed(amounts / (1 - NET_SHARE)),
        "is_sum": (has_difference & (shares < 1)).any(axis=1),
        "is_part_of_sum": (has_difference & (shares > 1)).any(axis=1),
        "has_possible_net": could_be_net.any(axis=1),
        "has_possible_gross": could_be_gross.any(axis=1),
        "has_net_by_difference": (could_be_net & has_difference).any(axis=1),
        "has_gross_by_difference": (could_be_gross & has_difference).any(axis=1),
        "larger_with_net": ((shares > 1) & is_printed(others * (1 - NET_SHARE))).sum(axis=1),
        "amounts_after": np.arange(len(amounts))[::-1].clip(max=20),
    }


def _date_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    days = np.array([cast(date, mention.value).toordinal() for mention, _ in candidates])
    cells = np.array([where[0] for _, where in candidates])
    # The date printed before and after on the same row is the other end of a range.
    first, last = np.zeros((2, len(found.around)), dtype=np.int64)
    first[cells[::-1]], last[cells] = days[::-1], days
    is_second, is_first = np.zeros((2, len(cells)), dtype=np.bool_)
    is_second[1:] = is_first[:-1] = cells[1:] == cells[:-1]
    order = np.arange(len(days))
    left, right = found.around[cells, _LEFT], found.around[cells, _RIGHT]
    before = np.where(last[left] > 0, last[left], last[found.around[left, _LEFT]])
    after = np.where(first[right] > 0, first[right], first[found.around[right, _RIGHT]])
    before = np.where(is_second, days[order - 1], before)
    after = np.where(is_first, days[order + 1 - len(days)], after)
    above, below = last[found.around[cells, _ABOVE]], first[found.around[cells, _BELOW]]
    texts_before, texts_after = _texts_around(found, candidates)
    distinct = np.unique(days)
    rank = np.searchsorted(distinct, days)
    scheduled = days[found.table_signs[cells, 2] > 0]  # on a row with an amount
    return {
        "is_second": is_second,
        "is_first": is_first,
        "days_after_left": np.where(before > 0, days - before, -999),
        "days_before_right": np.where(after > 0, after - days, -999),
        "days_after_above": np.where(above > 0, days - above, -999),
        "days_before_below": np.where(below > 0, below - days, -999),
        "dash_before": [text.rstrip().endswith(_DASHES) for text in texts_before],
        "dash_after": [text.lstrip().startswith(_DASHES) for text in texts_after],
        "rank": rank,
        "rank_from_last": len(distinct) - rank,
        "is_far_off": np.abs(days - np.sort(days)[len(days) // 2]) > 300,
        "days_before_schedule": scheduled.min() - days if len(scheduled) else days * 0 - 999,
    }


def _identifier_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    bases = {mention.key for mention, _ in candidates if mention.is_trimmed}
    numbers = [str(mention.value) for mention, _ in candidates]
    before, after = _texts_around(found, candidates)
    return {
        "is_digits": [number.isdigit() for number in numbers],
        "starts_with_zero": [number[:1] == "0" for number in numbers],
        "starts_with_letter": [number[:1].isalpha() for number in numbers],
        "has_suffix": ["-" in number[-4:] for number in numbers],
        "has_version": [number[-2:-1] in ("v", "V") for number in numbers],
        "is_year": [len(number) == 4 and number[:2] == "20" for number in numbers],
        "is_base": [mention.key in bases for mention, _ in candidates],
        "slash_before": ["/" in text for text in before],
        "slash_after": ["/" in text for text in after],
        "in_brackets": ["(" in text for text in before],
        "digits_after": [any(map(str.isdigit, text)) for text in after],
    }


def _estimate_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    return _identifier_features(found, candidates) | text_features(found, candidates)


def _station_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    text = " ".join([" ".join(sheet.page.words) for sheet in found.sheets[:3]])
    values = [str(mention.value) for mention, _ in candidates]
    calls = [value.replace("-FM", "").replace("-AM", "") for value in values]
    counts = {call: text.count(call) for call in set(calls)}
    most = max([count for call, count in counts.items() if len(call) == 4] + [1])
    before, after = _texts_around(found, candidates)
    listed = {call for each in counts if "+" in each for call in each.split("+")}
    tails = [call[1:] for call in counts]
    return {
        "is_k_or_w": [call[0] in "KW" for call in calls],
        "is_letters": [call.isalpha() for call in calls],
        "is_syscode": [call[0].isdigit() for call in calls],
        "is_joined": ["+" in call for call in calls],
        "is_in_a_list": [call in listed for call in calls],
        "least_printed_part": [min(map(text.count, call.split("+"))) for call in calls],
        "has_band": [call != value for call, value in zip(calls, values, strict=True)],
        "bracket_before": ["(" in each for each in before],
        "bracket_after": ["(" in each for each in after],
        "times_printed": [counts[call] for call in calls],
        "share_of_most": [counts[call] / most for call in calls],
        "is_bracketed_somewhere": [f"({call}" in text for call in calls],
        "is_subchannel": [tails.count(call[1:]) > 1 for call in calls],
        "follows_call_sign": [bool(CALL_SIGN.search(each)) for each in before],
    }


def _revision_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    return {
        "value": [int(str(mention.value)) for mention, _ in candidates],
        "slash_before": ["/" in text for text in _texts_around(found, candidates)[0]],
    }


def _texts_around(
    found: Candidates, candidates: list[Candidate]
) -> tuple[Sequence[str], Sequence[str]]:
    """Gives what stands before each candidate in its cell, and what stands after."""
    texts = [(found.cells[where[0]].text, mention) for mention, where in candidates]
    return [text[: each.start] for text, each in texts], [text[each.end :] for text, each in texts]


FEATURES_OF_TYPE: dict[ValueType, Callable[[Candidates, list[Candidate]], Columns]] = {
    "amount": _amount_features,
    "date": _date_features,
    "identifier": _identifier_features,
    "name": name_features,
    "station": _station_features,
    "revision": _revision_features,
    "product": text_features,
    "estimate": _estimate_features,
}
