"""How much a run of letters looks like an English word or name."""

import gzip
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WORD_LIST = Path(__file__).with_name("english.txt.gz")
LISTED_BONUS = 8.0  # natural logarithms, as are the scores
_SYMBOLS = 27  # the letters, and the edge of a word


@lru_cache(maxsize=16384)
def plausibility(letters: str) -> float:
    """A score for comparing spellings of one word, which must be of ASCII letters."""
    word = letters.lower().encode()
    words, log_odds = _language()
    return float(log_odds[_triples(b"\n\n%b\n" % word)].sum()) + LISTED_BONUS * (word in words)


@cache
def _language() -> tuple[frozenset[bytes], NDArray[np.float64]]:
    """The listed words, and the log probability of each letter after each two."""
    text = gzip.decompress(WORD_LIST.read_bytes())
    counts = np.bincount(_triples(text.replace(b"\n", b"\n\n")), minlength=_SYMBOLS**3) + 0.5
    counts = counts.reshape(-1, _SYMBOLS)
    return frozenset(text.split()), np.log(counts / counts.sum(axis=1, keepdims=True)).ravel()


def _triples(text: bytes) -> NDArray[np.int16]:
    codes = (np.frombuffer(text, np.uint8).astype(np.int16) - ord("`")).clip(0)
    triples: NDArray[np.int16] = (codes[:-2] * _SYMBOLS + codes[1:-1]) * _SYMBOLS + codes[2:]
    return triples
