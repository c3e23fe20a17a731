from math import exp

import numpy as np
import pytest

from deepform_dagster.reading.ocr.spelling import spell
from deepform_dagster.reading.ocr.strip import ALPHABET

NOTHING = [1.0, 0.0, 0.0]


def spelled(*frames):
    outputs = np.full((len(frames) + 2, len(ALPHABET) + 2), -50, np.float32)
    outputs[:, :3] = np.log(np.array([NOTHING, *frames, NOTHING]) + 1e-20)
    codes, doubts, *_ = spell(outputs)
    return [code for code in codes if code], pytest.approx(exp(-sum(doubts)))


def test_a_break_parts_a_doubled_character():
    assert spelled([0, 1, 0], [0, 1, 0], NOTHING, [0, 1, 0], [0, 0, 1]) == ([1, 1, 2], 1)


def test_doubt_about_where_a_character_starts_costs_nothing():
    assert spelled([0.6, 0.4, 0], [0, 1, 0], [0.4, 0.6, 0]) == ([1], 1)


def test_doubt_between_two_characters_counts():
    assert spelled([0, 0.7, 0.3]) == ([1], 0.7)


def test_a_character_that_may_have_been_missed_counts():
    assert spelled([0, 1, 0], NOTHING, [0.6, 0, 0.4]) == ([1], 0.6)
