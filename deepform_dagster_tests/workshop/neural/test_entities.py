import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.workshop.neural.entities import (
    OVERALL,
    Entity,
    bio_tags,
    entities_of,
    entity_scores,
)

LABELS = ["LOC", "PER"]
TAGS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]


def entities(tags):
    return entities_of(np.array([TAGS.index(tag) for tag in tags.split()]), LABELS)


def test_an_inside_tag_that_continues_nothing_starts_an_entity():
    assert entities("I-PER I-PER O I-PER I-LOC B-LOC") == [
        Entity(0, 2, "PER"),
        Entity(3, 4, "PER"),
        Entity(4, 5, "LOC"),
        Entity(5, 6, "LOC"),
    ]


def test_only_an_exact_span_and_label_counts():
    scores = entity_scores([
        (entities("B-PER I-PER O B-LOC"), entities("B-PER O O B-LOC")),
        (entities("B-LOC O B-LOC"), entities("B-PER B-PER B-LOC")),
    ])  # fmt: skip
    assert scores["PER"] == (0, 0, 0, 1)
    assert scores["LOC"] == pytest.approx((1, 2 / 3, 0.8, 3))
    assert scores[OVERALL] == pytest.approx((2 / 5, 2 / 4, 4 / 9, 4))


@given(st.lists(st.integers(0, 4), max_size=12))
def test_entities_survive_being_written_as_tags(tags):
    found = entities_of(np.array(tags, int), LABELS)
    assert entities_of(bio_tags(found, LABELS, len(tags)), LABELS) == found
