"""Chooses between `i`, `l` and `!` inside words, which a scan blurs into one stroke."""

import re
from functools import lru_cache
from math import exp

from deepform_dagster.reading.ocr.english import is_listed, plausibility
from deepform_dagster.reading.ocr.spelling import STROKES, Odds

CERTAIN = 0.999  # of a stroke, the most that English can overrule
LISTED_ODDS = 4.0  # how much likelier a word is to be right if it is an English one
LONG_WORD = 5  # letters; a shorter name is often one stroke from a listed word
CLEAR_LEAN = 3.0  # log odds by which one spelling looks more like a name than the other
TRUST = 0.8  # in the networks' log odds between strokes, which are too sure on real scans

_SMALL_LETTERS = re.compile(r"[A-Za-z][a-z!]{2,}[a-z]")


def weigh_strokes(word: str, odds: Odds, confidence: float) -> tuple[str, float]:
    """The likeliest spelling, by the network's odds and by English together.

    `odds` has a row for each character. The confidence rises or falls with the outcome.
    """
    for start, end, position in _strokes_in(word):
        small_i, small_l, capital, mark = here = odds[position].tolist()
        seen = here[STROKES.index(word[position])] / sum(here)
        if seen > CERTAIN and (end - start < LONG_WORD or is_listed(word[start:end])):
            continue
        least = 1 - CERTAIN if end - start >= LONG_WORD else 0.0
        before, after = word[start:position], word[position + 1 : end]
        lean = plausibility(f"{before}i{after}") - plausibility(f"{before}l{after}")
        # Inside a word, an I can only be an l, and a ! either.
        for_i = max(small_i + mark / 2, least) ** TRUST * exp(lean)
        for_l = max(small_l + capital + mark / 2, least) ** TRUST
        word = f"{word[:position]}{'i' if for_i > for_l else 'l'}{word[position + 1 :]}"
        gain = max(for_i, for_l) / (for_i + for_l) / seen
        # The habits of letters can mend a rare name, but cannot vouch for it.
        is_vouched = is_listed(word[start:end]) or abs(lean) > CLEAR_LEAN
        confidence *= gain if is_vouched else min(gain, 1.0)
    confidence = min(confidence, 1.0)
    if is_listed(word):
        confidence *= LISTED_ODDS / (1 + (LISTED_ODDS - 1) * confidence)
    return word, confidence


@lru_cache(maxsize=8192)
def _strokes_in(word: str) -> list[tuple[int, int, int]]:
    """The start and end of each run of small letters, with the position of each stroke in it."""
    return [
        (*run.span(), position)
        for run in _SMALL_LETTERS.finditer(word)
        for position in range(*run.span())
        if word[position] in "il!"
    ]
