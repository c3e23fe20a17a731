"""How much a run of letters looks like an English word or name."""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np

WORD_LIST = Path(__file__).with_name("english.txt.gz")
LISTED_BONUS = 5.0  # a natural logarithm, as the scores are
LETTER_WEIGHT = 0.5  # rare names break the habits of common ones
_SYMBOLS = 27  # the letters, and the edge of a word
_CODES = bytes(ascii_lowercase.find(chr(byte)) + 1 for byte in range(256))


@lru_cache(maxsize=16384)
def plausibility(letters: str) -> float:
    """A score for comparing spellings of one word, which must be ASCII."""
    word = letters.lower().encode()
    words, log_odds = _language()
    triple, score = 0, LISTED_BONUS * (word in words)
    for code in word.translate(_CODES) + b"\0":
        triple = (triple * _SYMBOLS + code) % _SYMBOLS**3
        score += LETTER_WEIGHT * log_odds[triple]
    return score


@lru_cache(maxsize=16384)
def is_listed(word: str) -> bool:
    """Whether it is a listed word of some length, in ordinary case."""
    word = word.rstrip(".,:")
    is_ordinary = word.islower() or word.istitle() or word.isupper()
    return len(word) > 3 and is_ordinary and word.lower().encode() in _language()[0]


@cache
def _language() -> tuple[frozenset[bytes], list[float]]:
    """The listed words, and the log probability of each letter after each two in a name.

    A word that is not listed is most often a name, so the letters' odds are those of names.
    """
    text = gzip.decompress(WORD_LIST.read_bytes())
    names = text[: text.index(b"\na")].lower()  # capitals sort first
    codes = np.frombuffer(names.replace(b"\n", b"\n\n").translate(_CODES), np.uint8)
    counts = np.full((_SYMBOLS,) * 3, 0.5)
    np.add.at(counts, (codes[:-2], codes[1:-1], codes[2:]), 1)
    log_odds = np.log(counts / counts.sum(axis=2, keepdims=True))
    return frozenset(text.lower().split()), log_odds.ravel().tolist()
