"""Finds the sponsors that a reviewer may want to merge with one."""

from collections.abc import Iterable
from difflib import get_close_matches

from deepform_dagster.ledger.linking.sponsor_names import parse_sponsor
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS, GROUP_WORDS
from deepform_dagster.ledger.merge_suggestions import likeliest_first
from deepform_dagster.review.index import Index
from deepform_dagster.review.search import matches, searchable
from deepform_dagster.schema.table import Row

SHOWN = 6
_COMPARED = 60
_LEAST_LIKENESS = 0.8  # allows a misread letter in five

# Rare words weigh most.
_SHARING_WORDS = rf"""
    WITH words AS (
        SELECT DISTINCT sponsor_id,
            unnest(regexp_extract_all(lower(array_to_string(names, ' ')), '\pL{{3,}}')) AS word
        FROM profiles
    ), weights AS (
        SELECT word, 1 / count(*) AS weight FROM words
        WHERE word IN (SELECT word FROM words WHERE sponsor_id = $1) GROUP BY word
    )
    FROM profiles JOIN (
        SELECT sponsor_id, sum(weight) AS weight FROM words JOIN weights USING (word) GROUP BY ALL
    ) USING (sponsor_id)
    ORDER BY sponsor_id != $1, weight DESC, sponsor LIMIT {_COMPARED}
"""


def searched(index: Index, sponsor_id: str, query: str) -> list[Row]:
    """Gives the other sponsors whose names hold the query's words."""
    conditions, words = zip(*matches(searchable("array_to_string(names, '|')"), query), strict=True)
    return index.rows(
        f"""FROM profiles WHERE sponsor_id != ? AND {" AND ".join(conditions)}
        ORDER BY documents DESC, sponsor LIMIT {SHOWN}""",
        *(sponsor_id, *words),
    )


def similar(index: Index, sponsor_id: str) -> list[Row]:
    """Gives the other sponsors with a like name, the same candidate's committees first."""
    found = {row["sponsor_id"]: row for row in index.rows(_SHARING_WORDS, sponsor_id)}
    own = found.pop(sponsor_id)["names"] if found else []
    alike = {key: row["names"] for key, row in found.items() if _are_alike(own, row["names"])}
    return [found[key] for key in likeliest_first(own, alike)[:SHOWN]]


def _are_alike(one: list[str], other: list[str]) -> bool:
    """Whether they share more than an office, a given name or a word such as `Fund`."""
    (keys, given), (other_keys, other_given) = _key_words(one), _key_words(other)
    # A campaign may go by a given name alone, as in `Ada for Senate`.
    return bool(keys & other_given or other_keys & given) or any(
        get_close_matches(word, other_keys, cutoff=_LEAST_LIKENESS) for word in keys
    )


def _key_words(names: Iterable[str]) -> tuple[set[str], set[str]]:
    """Gives the surnames or a group's distinctive words, and apart from them the given names."""
    parsed = list(map(parse_sponsor, names))
    words = {
        word for name in parsed for word in ([name.person.last] if name.person.last else name.words)
    }
    keys = {word for word in words - GENERIC_WORDS - GROUP_WORDS if word[2:].isalpha()}
    return keys, {name.person.first for name in parsed}
