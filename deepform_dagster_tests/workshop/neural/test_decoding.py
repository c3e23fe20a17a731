from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.models.candidates import find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.fields import TYPE_OF_FIELD
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.neural.decoding import candidate_scores
from deepform_dagster.workshop.neural.tagged import tag_document
from deepform_dagster.workshop.neural.windows import averaged_windows, training_windows

PHRASES = [
    ("Advertiser:", 20, 20),
    ("Friends of Dana", 120, 20),
    ("Flight:", 320, 20),
    ("01/06/20-01/12/20", 420, 20),
    ("Whitlock for Senate", 120, 31),
    ("Invoice:", 20, 80),
    ("950658-1", 120, 80),
]
VALUES = {
    "advertiser": "Friends of Dana Whitlock for Senate",
    "flight_from": date(2020, 1, 6),
    "flight_to": date(2020, 1, 12),
    "contract_num": "950658",
    "invoice_num": "950658-1",
}


@pytest.fixture
def found():
    words, boxes = [], []
    for phrase, left, top in PHRASES:
        for word in phrase.split():
            words.append(word)
            boxes.append((left, top, left + 5 * len(word), top + 10))
            left += 5 * len(word) + 3
    page = Page(1, 612, 792, words, np.array(boxes, np.float32), np.ones(len(words), np.float32))
    return find_candidates([sheet_of(page)], "invoice")


def labeled(found, values):
    return Example(Label("a", values), [sheet.page for sheet in found.sheets], "")


@pytest.mark.parametrize("advertiser", [VALUES["advertiser"], "Friends of Dana"])
def test_the_right_tokens_decode_to_the_right_values(found, advertiser):
    values = VALUES | {"advertiser": advertiser}
    tagged, labels = tag_document(labeled(found, values), found), list(values)
    chances = np.zeros((len(tagged.passage.words), len(labels)))
    for start, end, label in tagged.entities:
        chances[start:end, labels.index(label)] = 1
    chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1)
    scores = candidate_scores(found, tagged.passage, labels, chances)
    best = {name: found.by_type[TYPE_OF_FIELD[name]][scores[name].argmax()] for name in labels}
    assert {name: candidate.mention.value for name, candidate in best.items()} == values
    assert all(scores[name].max() > 0 for name in labels)


@pytest.mark.parametrize(("values", "may_be_the_end"), [({}, True), ({"flight_to": None}, False)])
def test_a_field_left_unknown_is_not_taught_as_absent(found, values, may_be_the_end):
    tagged = tag_document(labeled(found, {"flight_from": date(2020, 1, 6)} | values), found)
    words = tagged.passage.words
    settings = {"seed": 0, "window": len(words), "labelled_share": 0.5, "batch_size": 1}
    encoded = [{"index": np.arange(len(words))}]
    _, [allowed] = next(training_windows([tagged], encoded, ["flight_from", "flight_to"], settings))
    assert allowed[words.index("01/06/20")].tolist() == [0, 1, 0, 0, 0]
    assert allowed[words.index("01/12/20")].tolist() == [1, 0, 0, may_be_the_end, may_be_the_end]


@given(st.integers(1, 300), st.integers(1, 30), st.integers(1, 12))
def test_overlapping_windows_give_every_token_its_own_result(count, size, overlap):
    arrays = {"value": np.arange(1.0, count + 1)[:, None]}
    averaged = averaged_windows(lambda part: part["value"], arrays, size, max(size // overlap, 1))
    assert averaged == pytest.approx(arrays["value"])
