import numpy as np
import pytest

from deepform_dagster.reading.ocr.recognizer import CAREFUL, run_network
from deepform_dagster.reading.ocr.strip import HEIGHT


@pytest.mark.parametrize("command", ["train", "distill"])
def test_training_writes_a_network_that_fits_where_the_shipped_ones_do(command, tmp_path):
    pytest.importorskip("torch", reason="needs the ocr-training extra")
    from deepform_dagster.training.recognizer import distill, phrases, train, typeset

    try:
        typeset._font_files()
        phrases._dictionary()
    except FileNotFoundError:
        pytest.skip("needs the word list and fonts that CONTRIBUTING.md lists")
    {"train": train.train, "distill": distill.distill}[command](tmp_path / "new.onnx", steps=3)
    strip = np.zeros((HEIGHT, 200), np.uint8)
    new, shipped = (run_network(path, strip) for path in (tmp_path / "new.onnx", CAREFUL))
    assert new.shape == shipped.shape
    assert np.isfinite(new).all()
