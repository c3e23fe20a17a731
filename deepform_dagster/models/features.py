"""What the ranker sees of a candidate: the words around it, its place, and its copies and rivals.

Stored models ask for features by name. A new one may go anywhere; none is renamed or redefined.
"""

from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.cells import TRAIT, TRAITS
from deepform_dagster.models.lexicon import PAGE_WORDS
from deepform_dagster.models.name_features import LINE_COLUMNS, Columns, line_traits
from deepform_dagster.models.surroundings import SLOTS, TABLE_SIGNS
from deepform_dagster.models.trees import FeatureTable
from deepform_dagster.models.value_features import FEATURES_OF_TYPE
from deepform_dagster.schema.fields import ValueType
from deepform_dagster.schema.kinds import KINDS

_SEEN = [trait for trait in TRAITS if trait not in PAGE_WORDS or trait == "prose"]
# Captions that govern a block of cells and not only the next one.
_LANDMARKS = ("advertiser", "agency", "addressee", "remit", "gross", "total")
# Captions that say much about a value even from another copy of it, or from another value.
_TELLING = (
    *("advertiser", "agency", "addressee", "remit", "account", "name", "person", "buyer"),
    *("station", "syscode", "contract", "order", "invoice", "linked", "rep", "traffic", "code"),
    *("estimate", "deal", "buyers_number", "revision", "flight", "start", "end", "period", "dates"),
    *("print", "gross", "net", "total", "grand", "subtotal", "due", "commission", "payment"),
    *("product", "product_line", "market"),
)
_NAME_SORTS = ("politics", "agency_trade", "company")
_SEEN_AT, _LANDMARKS_AT, _TELLING_AT, _NAME_SORTS_AT = (
    np.array([TRAIT[trait] for trait in traits])
    for traits in (_SEEN, _LANDMARKS, _TELLING, _NAME_SORTS)
)
_OWN, _LEFT, _ABOVE, _RIGHT, _BELOW = range(5)
_ROW_CAPTION, _COLUMN_CAPTION = SLOTS.index("row_caption"), SLOTS.index("column_caption")
_IS_CAPTION = TRAIT["is_caption"]
_TEXT_COLUMNS = ("text_before", "text_after", "key_length", "is_trimmed", "copies", "copies_a_page")
_WITH_LINES = ("name", "product")


def features_by_type(found: Candidates) -> dict[ValueType, FeatureTable]:
    """Gives a table for each type of value, with a row for each candidate."""
    if not found.by_type:
        return {}
    traits = found.traits[:, _SEEN_AT]
    caption = _captions(found)
    place = _place_features(found, caption)
    of_cell = np.array(list(place.values()), dtype=np.float32).T
    of_cell = np.concatenate([np.where(np.isnan(of_cell), 999, of_cell), found.table_signs], axis=1)
    slots = np.column_stack([found.around, caption])
    telling = found.traits[:, _TELLING_AT] * found.traits[:, [_IS_CAPTION]]
    whole = np.concatenate([[found.kind == kind for kind in KINDS], telling.max(axis=0)])
    by_caption = found.traits[:, _TELLING_AT][caption]
    by_column = by_caption | telling[found.around[:, _COLUMN_CAPTION]]
    tables = {}
    for value_type, candidates in found.by_type.items():
        count = len(candidates)
        first = np.array([candidate.cells[0] for candidate in candidates])
        last = np.array([candidate.cells[-1] for candidate in candidates])
        seen = traits[slots[first]]
        if value_type in _WITH_LINES:
            seen[:, _OWN] |= traits[last]
        captions = (by_column if value_type == "amount" else by_caption)[first]
        sorts = found.traits[first[:, None], _NAME_SORTS_AT]
        own = FEATURES_OF_TYPE[value_type](found, candidates)
        blocks = [
            seen.reshape(count, -1),
            of_cell[first],
            whole[None].repeat(count, axis=0),
            *_copies_and_rivals(candidates, np.concatenate([captions, sorts], axis=1)),
            _text_features(found, candidates),
            np.array(list(own.values()), dtype=np.float32).T,
        ]
        if value_type in _WITH_LINES:
            blocks.append(line_traits(found, last))
        names = _names(value_type, tuple(place), tuple(own))
        tables[value_type] = FeatureTable(names, np.concatenate(blocks, axis=1, dtype=np.float32))
    return tables


@cache
def _names(value_type: ValueType, place: tuple[str, ...], own: tuple[str, ...]) -> tuple[str, ...]:
    return (
        *(f"{slot}.{trait}" for slot in (*SLOTS, "caption") for trait in _SEEN),
        *place,
        *TABLE_SIGNS,
        *(f"kind.{kind}" for kind in KINDS),
        *(f"document.{trait}" for trait in _TELLING),
        *(f"{whose}.{trait}" for whose in ("copy", "rival") for trait in _TELLING + _NAME_SORTS),
        *_TEXT_COLUMNS,
        *own,
        *(LINE_COLUMNS if value_type in _WITH_LINES else ()),
    )


def _captions(found: Candidates) -> NDArray[np.intp]:
    """Finds the cell that most likely names each cell, so both ways of captioning look alike."""
    own, left, above = found.around[:, :3].T
    is_caption = found.traits[:, _IS_CAPTION] > 0
    is_close_above = is_caption[above] & (found.boxes[:, 1] - found.boxes[above, 3] < 1.2)
    is_far_left = found.boxes[:, 0] - found.boxes[left, 2] > 14
    is_left = is_caption[left] & ~(is_far_left & is_close_above)
    is_own = found.traits[:, TRAIT["has_identifier"]] | found.traits[:, TRAIT["has_date"]]
    otherwise = np.where(is_own > 0, own, -1)
    return np.where(is_left, left, np.where(is_close_above, above, otherwise))


def _copies_and_rivals(
    candidates: list[Candidate], traits: NDArray[np.uint8]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tells for each trait whether any copy of a value has it, and whether another value does.

    A sum that is called net in one place is not the gross in another, and a name with no caption
    is the advertiser only if no other name has that caption.
    """
    numbers: dict[str, int] = {}
    value = np.array([numbers.setdefault(mention.key, len(numbers)) for mention, _ in candidates])
    of_value = np.zeros((len(numbers), traits.shape[1]), dtype=np.bool_)
    rows, columns = traits.nonzero()
    of_value[value[rows], columns] = True
    of_copies = of_value[value]
    return of_copies, of_value.sum(axis=0) > of_copies


def _place_features(found: Candidates, caption: NDArray[np.intp]) -> Columns:
    x0, y0, x1, y1 = found.boxes.T
    left, above, right, below = found.around[:, _LEFT : _BELOW + 1].T
    sheet = np.array([sheet for sheet, _ in found.places] + [0])
    pages = [sheet.page for sheet in found.sheets]
    sizes = np.array([(p.width / p.line_height, p.height / p.line_height) for p in pages])[sheet]
    columns: Columns = {
        "x": x0 / sizes[:, 0],
        "y": y0 / sizes[:, 1],
        "width": x1 - x0,
        "height": y1 - y0,
        "sheet": sheet,
        "sheets_after": len(pages) - 1 - sheet,
        "left_gap": x0 - x1[left],
        "right_gap": x0[right] - x1,
        "row_caption_gap": x0 - x1[found.around[:, _ROW_CAPTION]],
        "above_drop": y0 - y0[above],
        "above_indent": x0 - x0[above],
        "below_drop": y0[below] - y0,
        "below_indent": x0[below] - x0,
        "column_caption_drop": y0 - y0[found.around[:, _COLUMN_CAPTION]],
        "caption_drop": y0 - y0[caption],
    }
    is_mark = found.traits[:, _LANDMARKS_AT] & found.traits[:, [_IS_CAPTION]]
    for landmark, is_this_mark in zip(_LANDMARKS, is_mark.T, strict=True):
        nearest = np.full(len(x0), -1)
        if len(marks := np.flatnonzero(is_this_mark)[-60:]):
            across, down = x0[:, None] - x0[marks], y0[:, None] - y0[marks]
            is_governed = (down > -0.7) & (sheet[:, None] == sheet[marks])
            distance = np.where(is_governed, np.abs(across) + 4 * np.abs(down), np.inf)
            nearest = np.where(is_governed.any(axis=1), marks[distance.argmin(axis=1)], -1)
        columns[f"{landmark}.across"] = x0 - x0[nearest]
        columns[f"{landmark}.down"] = y0 - y0[nearest]
    return columns


def _text_features(found: Candidates, candidates: list[Candidate]) -> NDArray[np.float32]:
    offered = Counter([mention.key for mention, _ in candidates])
    cells, counts, pages = found.cells, found.counts, len(found.sheets)
    rows = [
        (
            mention.start,
            len(cells[where[0]].text) - mention.end,
            len(mention.key),
            mention.is_trimmed,
            offered[mention.key],
            counts.get((mention.type, mention.key), 0) / pages,
        )
        for mention, where in candidates
    ]
    return np.array(rows, dtype=np.float32)
