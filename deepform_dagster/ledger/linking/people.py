"""People's names, as candidates and donors both have them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from nicknames import NickNamer

LONGEST_NAME = 200
_TITLES = {"MR", "MRS", "MS", "MISS", "DR", "REV", "HON", "PROF", "COL", "CAPT", "SGT", "LT", "SIR"}
_DEGREES = {"PHD", "ESQ", "DDS", "CPA", "RET", "MBA"}
_GENERATIONS = {"JR": "JR", "II": "JR", "SR": "SR", "III": "III", "IV": "IV"}
_PARTICLES = {"MC", "DE", "LA", "DEL", "DI", "VAN", "VON", "DER", "ST"}
_FEMININE_ENDINGS = ("A", "INA", "INE", "LE", "ETTE")
_SOUNDS = str.maketrans("KYZF", "CISV", "H")


class Likeness(IntEnum):
    """Of two given names."""

    CONTRARY = -1  # two names in their own right, however few letters differ: Jon and Joan
    DIFFERENT = 0
    INITIAL = 1
    RELATED = 2  # two nicknames for one name
    SHORTENED = 3
    NICKNAME = 4
    SAME = 5


@dataclass(frozen=True, slots=True, order=True)
class Person:
    last: str = ""
    """Or the only name, where there is one."""
    first: str = ""
    middle: str = ""
    generation: str = ""


def ascii_capitals(text: str | None) -> str:
    """Upper-case ASCII, without apostrophes."""
    text = (text or "")[:LONGEST_NAME]
    if not text.isascii():
        spaced = (" " if unicodedata.category(c) in ("Pd", "Zs") else c for c in text)
        text = unicodedata.normalize("NFKD", "".join(spaced)).encode("ascii", "ignore").decode()
    return text.upper().replace("'", "").replace("`", "").replace("\0", "")


@lru_cache(maxsize=65536)
def parse_person(text: str) -> Person:
    """From `JOHN Q SMITH JR` or `SMITH, JOHN Q. JR.`, as `plain` gives them."""
    text = re.sub(r"(?<=.)\b(?:M\.D\b|PH\. ?D\b|JD$)", "", text)
    parts = [re.findall(r"[A-Z0-9]+", part) for part in text.split(",")]
    generations = [_GENERATIONS[word] for part in parts for word in part if word in _GENERATIONS]
    parts = [kept for part in parts if (kept := [word for word in part if _is_name(word)])]
    if not parts:
        return Person()
    if len(parts) > 1 and parts[1] != ["MD"]:
        surname, given = parts[0], parts[1]
    else:
        words = parts[0][:-1] if parts[0][2:][-1:] == ["MD"] else parts[0]
        has_given = len(words) > 1 and words[0] not in _PARTICLES - {"DEL"}
        surname, given = (words[1:], words[:1]) if has_given else (words, [])
    others, last = _split_surname(surname)
    first, *middle = given + others if given else ["", *others]
    if len(first) == 1 and given[1:] and len(given[1]) > 2:  # DOE, J. EDGAR goes by Edgar
        first, middle[0] = middle[0], first
    return Person(last, first, " ".join(middle), "".join(generations[:1]))


def _is_name(word: str) -> bool:
    return word not in _TITLES and word not in _DEGREES and word not in _GENERATIONS


def _split_surname(words: list[str]) -> tuple[list[str], str]:
    """The last word with its particles, which people write joined or apart."""
    start = len(words) - 1
    while start > 0 and words[start - 1] in _PARTICLES:
        start -= 1
    return words[:start], "".join(words[start:])


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=65536)
def formal_names(name: str) -> frozenset[str]:
    return frozenset(formal.upper() for formal in _nicknames().canonicals_of(name))


@lru_cache(maxsize=65536)
def nicknames_of(name: str) -> frozenset[str]:
    return frozenset(short.upper() for short in _nicknames().nicknames_of(name))


@lru_cache(maxsize=65536)
def is_given_name(word: str) -> bool:
    return bool(formal_names(word) or nicknames_of(word))


@lru_cache(maxsize=65536)
def formal_initial(name: str) -> str:
    """W for both Bill and William."""
    initials = sorted(formal[0] for formal in formal_names(name))
    return max([*name[:1], *initials], key=initials.count, default="")


@lru_cache(maxsize=262144)
def likeness(one: str, other: str) -> Likeness:
    short, long = sorted((one, other), key=len)
    if not short:
        return Likeness.DIFFERENT
    if len(short) == 1:
        fits = short in (long[0], formal_initial(long))
        return Likeness.INITIAL if fits else Likeness.DIFFERENT
    if short == long:
        return Likeness.SAME
    if _are_his_and_hers(short, long):
        return Likeness.CONTRARY
    if long in formal_names(short) or short in formal_names(long):
        return Likeness.NICKNAME
    if long.startswith(short):
        return Likeness.SHORTENED
    if formal_names(short) & formal_names(long):
        return Likeness.RELATED
    are_two = is_given_name(short) and is_given_name(long) and _sound(short) != _sound(long)
    return Likeness.CONTRARY if are_two else Likeness.DIFFERENT


def _are_his_and_hers(short: str, long: str) -> bool:
    """Paul and Paula, or Mario and Maria."""
    if short[:-1] == long[:-1]:
        return {short[-1], long[-1]} == {"O", "A"}
    has_ending = long.startswith(short) and long[len(short) :] in _FEMININE_ENDINGS
    return has_ending and len(short) > 3 and bool(nicknames_of(short) or not is_given_name(short))


def _sound(name: str) -> str:
    """The same for Stephen and Steven, or Catherine and Kathryn."""
    letters = re.sub(r"(.)\1+", r"\1", name.replace("PH", "F").translate(_SOUNDS)).rstrip("E")
    vowels = re.findall("[AEIOU]", letters)
    return "".join([re.sub("[AEIOU]", "", letters), *vowels[:1], *vowels[-1:]])
