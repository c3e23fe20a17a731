"""What the ranker sees of a candidate: the words around it, its place and its arithmetic."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.cells import TRAIT, TRAITS
from deepform_dagster.models.lexicon import PAGE_WORDS
from deepform_dagster.models.mentions import CALL_SIGN
from deepform_dagster.models.surroundings import SLOTS
from deepform_dagster.schema.fields import ValueType
from deepform_dagster.schema.kinds import KINDS

Matrix = NDArray[np.float32]

NET_SHARE = 0.85  # the usual agency commission is 15%

_SEEN = [index for index, trait in enumerate(TRAITS) if trait not in PAGE_WORDS or trait == "prose"]
_OWN, _LEFT, _ABOVE, _RIGHT, _BELOW = range(5)
_ROW_CAPTION, _COLUMN_CAPTION = SLOTS.index("row_caption"), SLOTS.index("column_caption")
_IS_CAPTION = TRAIT["is_caption"]
# Captions that govern a block of cells and not only the next one.
_LANDMARKS = [
    TRAIT[concept] for concept in ("advertiser", "agency", "addressee", "remit", "gross", "total")
]


def features_by_type(found: Candidates) -> dict[ValueType, Matrix]:
    """A row for each candidate."""
    if not found.by_type:
        return {}
    traits = found.traits[:, _SEEN]
    caption = _captions(found)
    place = _place_features(found, caption)
    slots = np.column_stack([found.around, caption])
    whole = np.array([found.kind == kind for kind in KINDS], dtype=np.uint8)
    whole = np.append(whole, (found.traits * found.traits[:, [_IS_CAPTION]]).max(axis=0)[_CHOICES])
    matrices = {}
    for value_type, candidates in found.by_type.items():
        count = len(candidates)
        first = np.array([candidate.cells[0] for candidate in candidates])
        seen = traits[slots[first]]
        if value_type == "name":
            seen[:, _OWN] |= traits[[candidate.cells[-1] for candidate in candidates]]
        blocks = [
            seen.reshape(count, -1),
            place[first],
            np.broadcast_to(whole, (count, len(whole))),
            _text_features(found, candidates),
            _TYPE_FEATURES[value_type](found, candidates),
        ]
        matrices[value_type] = np.concatenate(blocks, axis=1, dtype=np.float32)
    return matrices


# A value stands in for a field when the document has no caption for anything better.
_CHOICES = [TRAIT[concept] for concept in ("flight", "gross", "contract", "order", "revision")]


def _captions(found: Candidates) -> NDArray[np.intp]:
    """The cell that most likely names each cell, so that both ways of captioning look alike."""
    own, left, above = found.around[:, :3].T
    is_caption = found.traits[:, _IS_CAPTION] > 0
    is_close_above = is_caption[above] & (found.boxes[:, 1] - found.boxes[above, 3] < 1.2)
    is_far_left = found.boxes[:, 0] - found.boxes[left, 2] > 14
    is_left = is_caption[left] & ~(is_far_left & is_close_above)
    is_own = found.traits[:, TRAIT["has_identifier"]] | found.traits[:, TRAIT["has_date"]]
    otherwise = np.where(is_own > 0, own, -1)
    return np.where(is_left, left, np.where(is_close_above, above, otherwise))


def _place_features(found: Candidates, caption: NDArray[np.intp]) -> Matrix:
    boxes, around = found.boxes, found.around
    x0, y0, x1, y1 = boxes.T
    sheet = np.array([sheet for sheet, _ in found.places] + [0])
    pages = [sheet.page for sheet in found.sheets]
    sizes = np.array([(p.width / p.line_height, p.height / p.line_height) for p in pages])[sheet]
    columns = [
        *(x0 / sizes[:, 0], y0 / sizes[:, 1], x1 - x0, y1 - y0, sheet, len(pages) - 1 - sheet),
        x0 - x1[around[:, _LEFT]],
        x0[around[:, _RIGHT]] - x1,
        x0 - x1[around[:, _ROW_CAPTION]],
        y0 - y0[around[:, _ABOVE]],
        x0 - x0[around[:, _ABOVE]],
        y0[around[:, _BELOW]] - y0,
        x0[around[:, _BELOW]] - x0,
        y0 - y0[around[:, _COLUMN_CAPTION]],
        y0 - y0[caption],
    ]
    for landmark in _LANDMARKS:
        marks = np.flatnonzero(found.traits[:, landmark] & found.traits[:, _IS_CAPTION])[-60:]
        marks = np.append(marks, -1)
        across, down = x0[:, None] - x0[marks], y0[:, None] - y0[marks]
        is_governed = (down > -0.7) & (sheet[:, None] == sheet[marks])
        distance = np.where(is_governed, np.abs(across) + 4 * np.abs(down), 1e6)
        distance[:, -1] = 1e5
        nearest = marks[distance.argmin(axis=1)]
        columns += [x0 - x0[nearest], y0 - y0[nearest]]
    return np.nan_to_num(np.array(columns, dtype=np.float32).T, nan=999)


def _text_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    offered = Counter([mention.key for mention, _ in candidates])
    cells, counts = found.cells, found.counts
    return [
        (
            mention.start,
            len(cells[where[0]].text) - mention.end,
            len(mention.key),
            mention.is_trimmed,
            offered[mention.key],
            counts.get((mention.type, mention.key), 0) / len(found.sheets),
        )
        for mention, where in candidates
    ]


def _amount_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    signed = np.array([float(cast(Decimal, mention.value)) for mention, _ in candidates])
    amounts = np.abs(signed)[:, None]
    others = np.unique(amounts[amounts > 0])[-40:]
    larger = (others > amounts).sum(axis=1)

    def is_printed(wanted: NDArray[np.float64]) -> NDArray[np.bool_]:
        return np.asarray((np.abs(wanted - others) < 0.03).any(axis=1))

    sums = (others[:, None] + others).ravel()
    return np.column_stack([
        np.sign(signed),
        # A cancelled order's total is zero, so size says nothing against a zero.
        np.where(signed == 0, 1, amounts[:, 0] / max(amounts.max(), 1)),
        np.where(signed == 0, 0, larger),
        amounts % 1 > 0,
        is_printed(amounts * NET_SHARE),
        is_printed(amounts / NET_SHARE),
        is_printed(amounts * (1 - NET_SHARE)),
        is_printed(amounts / (1 - NET_SHARE)),
        np.isin(np.round(amounts[:, 0], 2), np.round(sums, 2)),
    ])  # fmt: skip


def _date_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    days = np.array([cast(date, mention.value).toordinal() for mention, _ in candidates])
    cells = np.array([where[0] for _, where in candidates])
    # The date printed before and after on the same row: the other end of a range.
    first, last = np.zeros((2, len(found.around)), dtype=np.int64)
    first[cells[::-1]], last[cells] = days[::-1], days
    is_second = np.append(False, cells[1:] == cells[:-1])
    left, right = found.around[cells, _LEFT], found.around[cells, _RIGHT]
    before = np.where(last[left] > 0, last[left], last[found.around[left, _LEFT]])
    after = np.where(first[right] > 0, first[right], first[found.around[right, _RIGHT]])
    before = np.where(is_second, np.roll(days, 1), before)
    after = np.where(np.roll(is_second, -1), np.roll(days, -1), after)
    distinct = np.unique(days)
    rank = np.searchsorted(distinct, days)
    return np.column_stack([
        is_second,
        np.roll(is_second, -1),
        np.where(before > 0, days - before, -999),
        np.where(after > 0, after - days, -999),
        rank,
        len(distinct) - rank,
        np.abs(days - np.median(days)) > 300,
    ])  # fmt: skip


def _identifier_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    bases = {mention.key for mention, _ in candidates if mention.is_trimmed}
    rows = []
    for mention, where in candidates:
        number, text = str(mention.value), found.cells[where[0]].text
        rows.append((
            number.isdigit(),
            number[0] == "0",
            number[0].isalpha(),
            "-" in number[-4:],
            mention.key in bases,
            "/" in text[: mention.start],
            "/" in text[mention.end :],
            "(" in text[: mention.start],
        ))  # fmt: skip
    return rows


def _name_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    """A name may be wrapped, so the ranker also sees its last line and what follows that."""
    last = np.array([where[-1] for _, where in candidates])
    first = np.array([where[0] for _, where in candidates])
    following, above = found.around[last, _BELOW], found.around[first, _ABOVE]
    is_text = found.traits[:, TRAIT["is_text"]] > 0
    lines = np.column_stack([last, found.around[last, _LEFT], following])
    lines = np.column_stack([lines, found.around[following, _LEFT]])
    tops, lefts = found.boxes[:, 1], found.boxes[:, 0]
    words = [
        (len(where), *_spelling(str(mention.value)), len(found.cells[where[-1]].text))
        for mention, where in candidates
    ]
    is_aligned = (np.abs(lefts[first] - lefts[above]) < 0.5) & (tops[first] - tops[above] < 1.3)
    left = found.around[:, _LEFT]
    is_captioned = (lefts - found.boxes[left, 2] < 10) & (found.traits[left, _IS_CAPTION] > 0)
    return np.column_stack([
        words,
        is_aligned & is_text[above] & ~is_captioned[first],  # it continues the line above
        is_captioned[last] & (first != last),  # it runs into another caption's value
        is_text[following] & ~is_captioned[following] & (tops[following] - tops[last] < 1.3),
        tops[last] - tops[first],
        np.nan_to_num(tops[following] - tops[last], nan=999),
        np.nan_to_num(lefts[last] - found.boxes[lines[:, 1], 2], nan=999),
        np.nan_to_num(lefts[following] - found.boxes[lines[:, 3], 2], nan=999),
        found.traits[:, _LINE_TRAITS][lines].reshape(len(last), -1),
    ])  # fmt: skip


@lru_cache(maxsize=16384)
def _spelling(name: str) -> tuple[int, int, bool, bool]:
    """A piece of a sentence has uncapitalized words, and starts or ends unlike a name."""
    words = name.split(" ")
    uncapitalized = sum([word[0].islower() and len(word) > 3 for word in words if word])
    return len(words), uncapitalized, name[0].isupper(), name.count("(") == name.count(")")


_LINE_TRAITS = [
    TRAIT[trait]
    for trait in (
        *("is_caption", "is_text", "is_address", "is_unfinished", "has_identifier", "has_colon"),
        *("street", "person", "buyer", "politics", "company", "agency_trade", "is_upper"),
    )
]


def _station_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    text = " ".join([" ".join(sheet.page.words) for sheet in found.sheets[:3]])
    counts = {call: text.count(call) for call in {str(each.mention.value) for each in candidates}}
    most = max([count for call, count in counts.items() if len(call) == 4], default=1)
    rows = []
    for mention, where in candidates:
        call, own = str(mention.value), found.cells[where[0]].text
        rows.append((
            call[0] in "KW",
            call.isalpha(),
            "+" in call,
            "(" in own[: mention.start],
            "(" in own[mention.end :],
            counts[call],
            counts[call] / most,
            f"({call}" in text,
            call[1:] in {other[1:] for other in counts if other != call},  # a subchannel's code
            bool(CALL_SIGN.search(own, 0, mention.start)),
        ))  # fmt: skip
    return rows


def _revision_features(found: Candidates, candidates: list[Candidate]) -> ArrayLike:
    return [
        (int(str(mention.value)), "/" in found.cells[where[0]].text[: mention.start])
        for mention, where in candidates
    ]


_TYPE_FEATURES: dict[ValueType, Callable[[Candidates, list[Candidate]], ArrayLike]] = {
    "amount": _amount_features,
    "date": _date_features,
    "identifier": _identifier_features,
    "name": _name_features,
    "station": _station_features,
    "revision": _revision_features,
}
