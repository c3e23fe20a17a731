import numpy as np
import pytest

from deepform_dagster.reading.ocr.spelling import STROKES
from deepform_dagster.reading.ocr.strokes import weigh_strokes


def weighed(word, position, **odds):
    """The network is sure of each character but one."""
    rows = np.array([[float(stroke == letter) for stroke in STROKES] for letter in word])
    rows[position] = [odds.get(name, 0.0) for name in ("i", "l", "capital", "mark")]
    return weigh_strokes(word, rows, max(odds.values()))


@pytest.mark.parametrize(
    ("read", "position", "odds", "meant"),
    [
        ("Medla", 3, {"l": 0.99, "i": 0.01}, "Media"),
        ("Strategles,", 7, {"l": 0.98, "i": 0.02}, "Strategies,"),
        ("POL/Phiiip", 7, {"i": 0.9, "l": 0.1}, "POL/Philip"),
        ("Med!a", 3, {"mark": 0.9, "i": 0.05, "l": 0.05}, "Media"),
    ],
)
def test_english_overrules_a_network_that_is_nearly_sure(read, position, odds, meant):
    assert weighed(read, position, **odds)[0] == meant


@pytest.mark.parametrize(("name", "position"), [("Loeffler", 5), ("Sandler", 4), ("Marla", 3)])
def test_a_rare_name_that_was_read_well_stays(name, position):
    assert weighed(name, position, l=0.97, i=0.03)[0] == name


def test_confidence_rises_where_english_agrees_and_falls_where_it_does_not():
    assert weighed("Media", 3, i=0.6, l=0.4)[1] > 0.99
    assert weighed("Loeffier", 5, i=0.6, l=0.4)[1] <= 0.6  # neither spelling is a listed word
    assert weighed("Dunlevy", 3, l=0.9, i=0.1)[1] < 0.9
