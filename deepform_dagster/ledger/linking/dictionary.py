"""Says whether a word in capitals is an English word or a proper name."""

import gzip
from functools import cache

from deepform_dagster.reading.ocr.english import WORD_LIST


@cache
def _listed() -> frozenset[str]:
    return frozenset(gzip.decompress(WORD_LIST.read_bytes()).decode().split())


def is_common_word(word: str) -> bool:
    return word.lower() in _listed()


def is_proper_name(word: str) -> bool:
    return word.capitalize() in _listed()


def is_only_a_word(word: str) -> bool:
    """True for FORWARD, and false for BROWN, which is also a name."""
    return is_common_word(word) and not is_proper_name(word)
