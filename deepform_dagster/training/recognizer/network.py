"""The recognizers' network, and its export as an 8-bit ONNX file."""

import copy
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from onnxruntime import quantization
from torch import Tensor, nn

from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, HEIGHT, STRIDE

Pair = tuple[int, int]
OUTPUTS = len(ALPHABET) + 2
# The channels of each layer that sees shapes, and the dilations of those that see context.
FULL = (32, 64, 64, 96, 160), (1, 2, 4, 6, 1)
SLIM = (16, 48, 48, 64, 96), (1, 2, 4, 6, 1)
# Integer kernels are slow on a picture of one channel, and too coarse for the outputs.
FLOAT_NODES = [
    "/shapes/shapes.0/shapes.0.0/Conv",
    "/shapes/shapes.0/shapes.0.2/Relu",
    "/outputs/Conv",
]


def _layer(
    before: int, after: int, kernel: Pair, stride: Pair, padding: Pair, dilation: int = 1
) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class PhraseNetwork(nn.Module):
    """Convolutions only, so one call reads a strip of any length and 8-bit arithmetic is safe."""

    def __init__(self, channels: Sequence[int], dilations: Sequence[int]) -> None:
        super().__init__()
        a, b, c, d, e = channels
        self.shapes = nn.Sequential(
            _layer(1, a, (4, 4), (2, 2), (1, 1)),
            _layer(a, b, (3, 3), (2, 2), (1, 1)),
            _layer(b, c, (3, 3), (1, 1), (1, 1)),
            _layer(c, d, (3, 3), (2, 1), (1, 1)),
            _layer(d, e, (3, 1), (1, 1), (0, 0)),
        )
        self.context = nn.ModuleList(
            _layer(e, e, (1, 3), (1, 1), (0, step), step) for step in dilations
        )
        self.outputs = nn.Conv2d(e, STRIDE // FRAME * OUTPUTS, 1)

    @property
    def layers(self) -> list[Any]:
        """Each is a convolution, its normalization and a ReLU."""
        return [*self.shapes, *self.context]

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
            nodes_to_exclude=FLOAT_NODES,
        )
