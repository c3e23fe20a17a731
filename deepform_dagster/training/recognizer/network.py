"""The recogniser's network, and its export as an 8-bit ONNX file."""

import copy
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace

import torch
from onnxruntime import quantization
from torch import Tensor, nn

from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, HEIGHT, STRIDE

Pair = tuple[int, int]
CHANNELS = 160
OUTPUTS = len(ALPHABET) + 2


def _layer(
    before: int, after: int, kernel: Pair, stride: Pair, padding: Pair, dilation: int = 1
) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class PhraseNetwork(nn.Module):
    """Convolutions only, so one call reads a strip of any length and 8-bit arithmetic is safe."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(1, 32, (4, 4), (2, 2), (1, 1)),
            _layer(32, 64, (3, 3), (2, 2), (1, 1)),
            _layer(64, 64, (3, 3), (1, 1), (1, 1)),
            _layer(64, 96, (3, 3), (2, 1), (1, 1)),
            _layer(96, CHANNELS, (3, 1), (1, 1), (0, 0)),
        )
        self.context = nn.ModuleList(
            _layer(CHANNELS, CHANNELS, (1, 3), (1, 1), (0, step), step) for step in (1, 2, 4, 6, 1)
        )
        self.outputs = nn.Conv2d(CHANNELS, STRIDE // FRAME * OUTPUTS, 1)

    def forward(self, strips: Tensor) -> Tensor:
        """Outputs by strip and frame."""
        features = self.shapes(strips)
        for layer in self.context:
            features = features + layer(features)
        outputs: Tensor = self.outputs(features)
        return outputs.permute(0, 2, 3, 1).reshape(strips.shape[0], -1, OUTPUTS)


def export(network: PhraseNetwork, calibration: Iterable[Tensor], path: Path) -> None:
    """Weights get 7 bits, because processors without VNNI overflow on 8."""
    feeds = ({"strips": strips.contiguous().numpy()} for strips in calibration)
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            (torch.zeros(1, 1, HEIGHT, 64),),
            exact,
            input_names=["strips"],
            dynamic_axes={"strips": {0: "count", 3: "width"}},
            dynamo=False,
        )
        quantization.quantize_static(
            exact,
            path,
            SimpleNamespace(get_next=lambda: next(feeds, None)),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
            nodes_to_exclude=["/outputs/Conv"],
        )
