"""Matches search words in SQL, whatever their case, accents, spacing or punctuation."""

MOST_WORDS = 12


def squashed(expression: str) -> str:
    """SQL for the letters and digits of a text. `|` stays, to keep joined values apart."""
    return rf"regexp_replace(lower(strip_accents({expression})), '[^\pL\pN|]', '', 'g')"


def searchable(*expressions: str) -> str:
    return squashed(f"concat_ws('|', {', '.join(expressions)})")


def matches(haystack: str, query: str) -> list[tuple[str, str]]:
    """An SQL condition for each of the query's words, with its parameter."""
    sql = f"contains({haystack}, nullif({squashed('?')}, ''))"
    words = query.split()[:MOST_WORDS]
    # A lone `&` or `-` is no word, but a query with nothing else matches nothing.
    return [(sql, word) for word in [w for w in words if any(map(str.isalnum, w))] or words]
