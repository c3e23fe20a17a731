"""The vocabulary, and tokens with the hints and labels that the neural models learn from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from deepform_dagster.reading.page import Box, Page
from deepform_dagster.reading.token_table import token_table
from deepform_dagster.schema.fields import FIELDS, FIVE_FIELDS
from deepform_dagster.schema.labels import LABELED_TOKENS, TOKEN_VOCABULARY
from deepform_dagster.values import parse_amount
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.matching import Match, match_values

HINTS = ("length", "digitness", "is_dollar", "log_amount")
UNKNOWN_ID = 0
VOCABULARY_SIZE = 4095

_DIGITS_ALIKE = str.maketrans("123456789", "000000000")
_DOLLAR_MARK = re.compile(r"\$|\.\d\d\D*$")


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]  # commonest first; ids count from 1

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms, start=1)}

    def ids(self, words: Iterable[str]) -> NDArray[np.int32]:
        return np.array([self._ids.get(term_of(word), UNKNOWN_ID) for word in words], np.int32)

    def to_table(self) -> pa.Table:
        return TOKEN_VOCABULARY.from_rows(
            {"tok_id": number, "term": term} for term, number in self._ids.items()
        )

    @classmethod
    def of_texts(cls, texts: Iterable[Iterable[str]], size: int) -> "Vocabulary":
        """The terms that occur in the most texts."""
        counts = Counter(term for words in texts for term in set(map(term_of, words)))
        return cls(tuple(sorted(counts, key=lambda term: (-counts[term], term))[:size]))

    @classmethod
    def from_table(cls, table: pa.Table) -> "Vocabulary":
        return cls(tuple(table.sort_by("tok_id")["term"].to_pylist()))


def term_of(word: str) -> str:
    return with_digits_alike(word.upper())


def with_digits_alike(word: str) -> str:
    """Writes each digit as 0, so that a model learns a number's shape and not its value."""
    return word.translate(_DIGITS_ALIKE)


def build_vocabulary(files: Iterable[Sequence[Page]], size: int = VOCABULARY_SIZE) -> Vocabulary:
    texts = ((word for page in pages for word in page.words) for pages in files)
    return Vocabulary.of_texts(texts, size)


def token_hints(words: Sequence[str]) -> NDArray[np.float32]:
    """A row for each word and a column for each of `HINTS`. It needs no label."""
    return np.array([_hints(word) for word in words], np.float32).reshape(-1, len(HINTS))


@lru_cache(maxsize=65536)
def _hints(word: str) -> tuple[float, float, float, float]:
    amount = parse_amount(word)
    return (
        len(word),
        sum(map(str.isdigit, word)) / max(len(word), 1),
        amount is not None and bool(_DOLLAR_MARK.search(word)),
        math.log1p(abs(float(amount or 0))),
    )


def token_fields(matches: Mapping[str, Match], count: int) -> list[str | None]:
    """The one field of each token. The better match wins; of equals, one of the five fields."""
    fields: list[str | None] = [None] * count
    preferred = sorted(matches, key=lambda field: (field not in FIVE_FIELDS, FIELDS.index(field)))
    for field in preferred:
        scores = matches[field].scores
        for index in (index for run in matches[field].runs for index in run):
            rival = fields[index]
            if rival is None or scores[index] > matches[rival].scores[index]:
                fields[index] = field
    return fields


def label_tokens(example: Example, vocabulary: Vocabulary) -> pa.Table:
    """One file's rows of `LABELED_TOKENS`."""
    words = [word for page in example.pages for word in page.words]
    tokens = token_table(example.pages)
    matches = match_values(example.pages, example.label.values)
    columns = {
        "file_id": [example.label.file_id] * len(words),
        **{name: tokens[name] for name in ("page", *Box._fields, "token")},
        "tok_id": vocabulary.ids(words),
        **dict(zip(HINTS, token_hints(words).T, strict=True)),
        **dict.fromkeys(FIELDS, pa.nulls(len(words))),
        **{field: match.scores for field, match in matches.items()},
        "label": token_fields(matches, len(words)),
    }
    return pa.table(columns).select(LABELED_TOKENS.names).cast(LABELED_TOKENS.arrow)
