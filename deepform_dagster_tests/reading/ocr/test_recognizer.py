import numpy as np
import pytest

from deepform_dagster.reading.ocr import recognizer
from deepform_dagster.reading.ocr.spelling import FrameOutputs
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, GAP, HEIGHT


@pytest.mark.parametrize(
    ("text", "gap_pixels", "words"),
    [("7 1", 4, ["71"]), ("1 7", 4, ["17"]), ("7 1", 10, ["7", "1"]), ("7 2", 4, ["7", "2"])],
)
def test_the_paper_beside_a_1_is_no_space_unless_it_is_as_wide_as_one(text, gap_pixels, words):
    image = np.full((HEIGHT, 32 + 2 * GAP), 255, np.uint8)
    image[:, 24 - gap_pixels // 2 : 24 + gap_pixels // 2] = 0
    count = image.shape[1] // FRAME
    codes = np.zeros(count, int)
    codes[[6, 12, 17]] = list(map(ALPHABET.index, text))
    frames = FrameOutputs(
        codes, np.zeros(count), np.tile([0.15, 0.8], (count, 1)), np.zeros((count, 4))
    )
    crops = [recognizer.Crop(0, 0, 32, HEIGHT, 1.0)]
    strip = recognizer._LaidOutCrops(image, crops, np.array([GAP, image.shape[1]]), np.array([0]))
    [phrase] = recognizer._decode(frames, strip)
    assert [word.text for word in phrase.words] == words
