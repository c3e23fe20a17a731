import numpy as np
import onnxruntime
import pytest

from deepform_dagster.reading.ocr.recognizer import WEIGHTS
from deepform_dagster.reading.ocr.strip import HEIGHT


def test_training_writes_a_network_that_fits_where_the_shipped_one_does(tmp_path):
    pytest.importorskip("torch", reason="needs the ocr-training extra")
    from deepform_dagster.training.recognizer.phrases import WORD_LIST
    from deepform_dagster.training.recognizer.train import train

    if not WORD_LIST.exists():
        pytest.skip("needs the word list and fonts that docs/ocr.md lists")
    train(tmp_path / "new.onnx", steps=2)
    feed = {"strips": np.zeros((1, 1, HEIGHT, 200), np.float32)}
    new, shipped = (
        onnxruntime.InferenceSession(path).run(None, feed)[0]
        for path in (tmp_path / "new.onnx", WEIGHTS)
    )
    assert new.shape == shipped.shape
    assert np.isfinite(new).all()
