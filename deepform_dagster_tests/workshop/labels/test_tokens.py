import math
from datetime import date
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz import fuzz

from deepform_dagster.reading.page import Page
from deepform_dagster.schema.labels import LABELED_TOKENS
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.labels.matching import match_values
from deepform_dagster.workshop.labels.tokens import (
    Vocabulary,
    build_vocabulary,
    label_tokens,
    token_hints,
)


def page_of(*lines, number=1):
    """As if typed, so that several spaces make a gap between phrases."""
    words, boxes = [], []
    for row, line in enumerate(lines):
        column = 0
        for word in line.split(" "):
            if word:
                words.append(word)
                boxes.append([column * 5, row * 12, (column + len(word)) * 5, row * 12 + 10])
            column += len(word) + 1
    corners = np.array(boxes, np.float32).reshape(-1, 4)
    return Page(number, 612, 792, words, corners, np.ones(len(words), np.float32))


def found(value, *lines):
    page = page_of(*lines)
    runs = match_values([page], {"field": value})["field"].runs
    return [" ".join(page.words[index] for index in run) for run in runs]


@pytest.mark.parametrize(
    ("value", "line", "expected"),
    [
        (
            date(2020, 3, 1),
            "3/1/20-3/9/20 or March 1, 2020 not 1/3/20",
            ["3/1/20-3/9/20", "March 1, 2020"],
        ),
        (Decimal(1880), "$1,880.00 1880 $ 1,880 18.80", ["$1,880.00", "1880", "$ 1,880"]),
        (Decimal("-76.50"), "76.50 ($76.50) 76.50 CR", ["($76.50)", "76.50 CR"]),
        (Decimal(0), "Total $ $0.00", ["$0.00"]),
        ("Heron Action, Inc", "For - HERON ACTION INC. - today", ["HERON ACTION INC."]),
        (
            "POL/Lunquist/D/Senate",
            "POL / Lunquist / D / Senate / 5",
            ["POL / Lunquist / D / Senate"],
        ),
        ("Heron Action", "Client: Her0n Actlon (1234)", ["Her0n Actlon"]),
        ("507337", "507337-1 Order#507337 507338", ["Order#507337"]),
        ("WQXZ", "WQXZ-TV WQXA", ["WQXZ-TV"]),
        ("Heron Action", "nothing like it", []),
        ("1", "Page 1 of 1", []),
        (None, "Total", []),
    ],
)
def test_the_best_runs(value, line, expected):
    assert found(value, line) == expected


def test_a_wrapped_name_is_followed_to_the_line_below():
    lines = [
        "Client   Friends of Thea     Market   Erie",
        "         Lunquist            Office   NY",
    ]
    assert found("Friends of Thea Lunquist", *lines) == ["Friends of Thea Lunquist"]


def test_a_run_stays_on_its_page():
    pages = [page_of("Heron"), page_of(number=2), page_of("Action", number=3)]
    assert match_values(pages, {"advertiser": "Heron Action"})["advertiser"].runs == []


@given(st.lists(st.text("abc", min_size=1, max_size=3), max_size=5), st.text("abc", min_size=1))
def test_a_token_scores_as_the_best_run_that_includes_it(words, label):
    def best(index):
        runs = (words[a:b] for a in range(index + 1) for b in range(index + 1, len(words) + 1))
        return max(fuzz.ratio("".join(run), label) for run in runs) / 100

    scores = match_values([page_of(" ".join(words))], {"field": label})["field"].scores
    assert scores.tolist() == pytest.approx([best(index) for index in range(len(words))])


def test_the_vocabulary_ranks_terms_by_the_files_that_hold_them():
    files = [[page_of("Total 12 rare rare rare")], [page_of("TOTAL 34")], [page_of("total")]]
    vocabulary = build_vocabulary(files, size=2)
    assert vocabulary.ids(["total", "99", "rare"]).tolist() == [1, 2, 0]
    assert Vocabulary.from_table(vocabulary.to_table()) == vocabulary


def test_hints():
    expected = [[9, 6 / 9, 1, math.log(1881)], [4, 1, 0, math.log(2021)], [2, 0.5, 0, 0]]
    assert token_hints(["$1,880.00", "2020", "6p"]) == pytest.approx(np.array(expected))


def test_labeled_tokens_tell_unknown_fields_from_absent_ones():
    values = {"net_amount": Decimal(600), "gross_amount": Decimal(600), "agency": None}
    example = Example(Label("a", values), [page_of("Total $600.00")], "")
    table = label_tokens(example, Vocabulary(("TOTAL",)))
    assert table.schema == LABELED_TOKENS.arrow
    names = ["tok_id", "is_dollar", "net_amount", "agency", "station", "label"]
    assert table.select(names).to_pydict() == {
        "tok_id": [1, 0],
        "is_dollar": [False, True],
        "net_amount": [0, 1],
        "agency": [0, 0],
        "station": [None, None],
        "label": [None, "gross_amount"],
    }


@pytest.mark.parametrize("pages", [[], [page_of()]])
def test_a_file_without_words_has_no_rows(pages):
    label = Label("a", {"advertiser": "Heron", "flight_to": date(2020, 1, 1)})
    assert label_tokens(Example(label, pages, ""), Vocabulary(())).num_rows == 0
