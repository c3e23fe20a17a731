import cv2
import numpy as np
import pytest

from deepform_dagster.reading.ocr.recognizer import CAREFUL, QUICK, run_network
from deepform_dagster.reading.ocr.strip import HEIGHT


@pytest.mark.parametrize(("path", "size"), [(CAREFUL, "FULL"), (QUICK, "SLIM")])
def test_a_shipped_network_loads_back_into_the_layers_that_train_it(path, size):
    pytest.importorskip("torch")
    from deepform_dagster.training.recognizer import distill, network

    strip = np.zeros((HEIGHT, 200), np.uint8)
    cv2.putText(strip, "Gross 4,417.00", (8, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 255)
    loaded = distill._dequantized(path, network.PhraseNetwork(*getattr(network, size)))
    outputs = loaded(distill.as_tensor([strip]))[0].detach().numpy()
    assert np.abs(outputs - run_network(path, strip)).mean() < 0.3
