import numpy as np
import pytest

from deepform_dagster.reading.ocr import recognizer
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, HEIGHT


@pytest.mark.parametrize(
    ("text", "gap_pixels", "words"),
    [("7 1", 4, ["71"]), ("1 7", 4, ["17"]), ("7 1", 10, ["7", "1"]), ("7 2", 4, ["7", "2"])],
)
def test_the_paper_beside_a_1_is_no_space_unless_it_is_as_wide_as_one(text, gap_pixels, words):
    piece = np.full((HEIGHT, 32), 255, np.uint8)
    piece[:, 16 - gap_pixels // 2 : 16 + gap_pixels // 2] = 0
    count = piece.shape[1] // FRAME + 2
    codes = [0] * count
    codes[3], codes[9], codes[14] = map(ALPHABET.index, text)
    frames = recognizer._Frames(codes, [0.0] * count, [0.15] * count, [0.8] * count, piece)
    phrase = recognizer._decode(frames, recognizer.Crop(0, 0, 32, HEIGHT, 1.0))
    assert [word.text for word in phrase.words] == words
