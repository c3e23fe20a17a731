"""The generator's word lists, and names composed from them."""

import tomllib
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


def any_of(rng: Random, list_name: str) -> str:
    return str(rng.choice(word_lists("names")[list_name]))


def letters(rng: Random, count: int) -> str:
    return "".join(rng.choices(ascii_uppercase, k=count))


def digits(rng: Random, fewest: int, most: int) -> str:
    count = rng.randint(fewest, most)
    return str(rng.randrange(10 ** (count - 1), 10**count))


def person(rng: Random) -> str:
    return f"{any_of(rng, 'first')} {_surname(rng)}"


def phone(rng: Random) -> str:
    """Makes a phone number from the range that is reserved for fiction."""
    pattern = rng.choice(["({}) 555-01{:02}", "{}-555-01{:02}", "({})555-01{:02}"])
    return pattern.format(rng.randint(201, 989), rng.randrange(100))


def address(rng: Random, city: str) -> list[str]:
    street = f"{digits(rng, 2, 4)} {any_of(rng, 'street')}"
    lines = rng.choice(
        [[street], [street, f"Suite {digits(rng, 3, 3)}"], [f"PO Box {digits(rng, 3, 6)}"]]
    )
    return [*lines, f"{city[:-3]}, {city[-2:]} {digits(rng, 5, 5)}"]


def compose(rng: Random, pattern: str, year: int = 2020) -> str:
    """Fills a pattern such as `{last} for {office}`."""
    lists = ("first", "office", "party", "group", "quality", "cause", "emblem")
    return pattern.format(
        **{name: any_of(rng, name) for name in lists},
        last=_surname(rng),
        local_office=any_of(rng, "local_office") if "{local_office}" in pattern else "",
        state=any_of(rng, "city")[-2:],
        initial=letters(rng, 1),
        initials=rng.choice("BDFGHJLMNPRSTV") + letters(rng, rng.randint(2, 4)),
        number=rng.randint(1, 120),
        year=year,
    )


def organization(rng: Random, list_name: str, year: int = 2020) -> str:
    return compose(rng, any_of(rng, list_name), year)


def _surname(rng: Random) -> str:
    return any_of(rng, "surname_start") + any_of(rng, "surname_end")
