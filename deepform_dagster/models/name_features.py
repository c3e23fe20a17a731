"""What the ranker sees of a name: its spelling, how it wraps, and the address block it is in."""

from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.cells import TRAIT
from deepform_dagster.models.lexicon import concepts_in

Columns = dict[str, ArrayLike]

BLOCK_LINES = 6
_LEFT, _ABOVE, _RIGHT, _BELOW = range(1, 5)
_LINE_TRAITS = (
    *("is_caption", "is_text", "is_address", "is_unfinished", "has_identifier", "has_colon"),
    *("street", "person", "buyer", "politics", "company", "agency_trade", "is_upper"),
)
LINE_COLUMNS = tuple(
    f"{line}.{trait}"
    for line in ("last", "left_of_last", "following", "left_of_following")
    for trait in _LINE_TRAITS
)
_BLOCK_TRAITS = (
    *("addressee", "remit", "advertiser", "agency", "has_call_sign", "broadcaster", "is_phone"),
    *("person", "politics", "agency_trade", "is_web_address"),
)
_LINE_TRAITS_AT = np.array([TRAIT[trait] for trait in _LINE_TRAITS])
_BLOCK_TRAITS_AT = [TRAIT[trait] for trait in _BLOCK_TRAITS]
_SPELLING = (
    *("word_count", "uncapitalized", "is_capitalized", "is_balanced", "digit_share"),
    *("caption_share", "unknown_words"),
)


def line_traits(found: Candidates, last: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Gives the LINE_COLUMNS. A name may wrap, so its last line and the next one matter too."""
    following = found.around[last, _BELOW]
    lines = [last, found.around[last, _LEFT], following, found.around[following, _LEFT]]
    return found.traits[:, _LINE_TRAITS_AT][np.array(lines).T].reshape(len(last), -1)


def text_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    """Describes a text that may wrap: its spelling, and whether it is cut or runs on."""
    first = np.array([where[0] for _, where in candidates])
    last = np.array([where[-1] for _, where in candidates])
    following, above = found.around[last, _BELOW], found.around[first, _ABOVE]
    left = found.around[:, _LEFT]
    lefts, tops, rights, _ = found.boxes.T
    is_text = found.traits[:, TRAIT["is_text"]] > 0
    is_aligned = (np.abs(lefts[first] - lefts[above]) < 0.5) & (tops[first] - tops[above] < 1.3)
    gaps = lefts - rights[left]
    is_captioned = (gaps < 10) & (found.traits[left, TRAIT["is_caption"]] > 0)
    drop = tops[following] - tops[last]
    spellings = np.array([_spelling(str(mention.value)) for mention, _ in candidates])
    return dict(zip(_SPELLING, spellings.T, strict=True)) | {
        "cell_count": [len(where) for _, where in candidates],
        "last_length": [len(found.cells[where[-1]].text) for _, where in candidates],
        "continues_above": is_aligned & is_text[above] & ~is_captioned[first],
        "runs_into_value": is_captioned[last] & (first != last),
        "is_continued": is_text[following] & ~is_captioned[following] & (drop < 1.3),
        "line_drop": tops[last] - tops[first],
        "following_drop": np.fmin(drop, 999),
        "last_gap": np.fmin(gaps[last], 999),
        "following_gap": np.fmin(gaps[following], 999),
        "gap_after": np.fmin(lefts[found.around[last, _RIGHT]] - rights[last], 999),
    }


def name_features(found: Candidates, candidates: list[Candidate]) -> Columns:
    first = np.array([where[0] for _, where in candidates])
    last = np.array([where[-1] for _, where in candidates])
    up, down = _block_lines(found, _ABOVE, first), _block_lines(found, _BELOW, last)
    is_street = found.traits[:, TRAIT["is_address"]] | found.traits[:, TRAIT["street"]]
    traits = found.traits[:, _BLOCK_TRAITS_AT]
    # A block's caption stands over it, or to the left of its first line.
    over = (traits[up] | traits[found.around[up, _LEFT]]).max(axis=0)
    under = traits[down].max(axis=0)
    return (
        text_features(found, candidates)
        | {f"over.{trait}": each for trait, each in zip(_BLOCK_TRAITS, over.T, strict=True)}
        | {f"under.{trait}": each for trait, each in zip(_BLOCK_TRAITS, under.T, strict=True)}
        | {
            "lines_over": (up >= 0).sum(axis=0),
            "lines_under": (down >= 0).sum(axis=0),
            "lines_to_street": _first_of(is_street[down]),
            "lines_to_city": _first_of(found.traits[down, TRAIT["is_city_line"]]),
            "lines_from_street": _first_of(is_street[up]),
            "echoes": _echoes(found, candidates),
        }
    )


def _block_lines(found: Candidates, slot: int, start: NDArray[np.intp]) -> NDArray[np.intp]:
    """Follows the lines that stand flush or centered above or below each start; then gives -1."""
    x0, y0, x1, _ = found.boxes.T
    other = found.around[:, slot]
    shift = np.minimum(np.abs(x0[other] - x0), np.abs(x0[other] + x1[other] - x0 - x1))
    step = np.where((shift < 1.6) & (np.abs(y0[other] - y0) < 2.3), other, -1)
    lines = [step[start]]
    while len(lines) < BLOCK_LINES:
        lines.append(step[lines[-1]])
    return np.array(lines)


def _first_of(flags: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.where(flags.any(axis=0), flags.argmax(axis=0), BLOCK_LINES + 1)


def _echoes(found: Candidates, candidates: list[Candidate]) -> list[int]:
    """Counts the other texts that share a name's words, as a product line or an ad's title does."""
    sheet_cells = zip(found.cells, found.places, strict=True)
    texts = {cell.text for cell, (sheet, _) in sheet_cells if sheet == 0 and not cell.is_caption}
    counts = Counter([word for text in texts for word in _own_words(text)])
    of_cell = {
        cell: max([counts[word] for word in _own_words(found.cells[cell].text)], default=0)
        for cell in {where[0] for _, where in candidates}
    }
    return [of_cell[where[0]] for _, where in candidates]


@lru_cache(maxsize=32768)
def _own_words(text: str) -> frozenset[str]:
    return frozenset([word for word in concepts_in(text, False).unknown_words if len(word) > 3])


@lru_cache(maxsize=16384)
def _spelling(name: str) -> tuple[float, ...]:
    """Gives _SPELLING. A piece of a sentence has small letters, and ends unlike a name."""
    words = name.split(" ")
    _, caption_share, unknown = concepts_in(name, False)
    return (
        len(words),
        sum([word[0].islower() and len(word) > 3 for word in words if word]),
        name[:1].isupper(),
        name.count("(") == name.count(")"),
        sum(map(str.isdigit, name)) / max(len(name), 1),
        caption_share,
        len(unknown),
    )
