"""Trains the careful recognizer on synthetic text. CONTRIBUTING.md gives the command."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
import typer
from numpy.typing import NDArray
from torch import Tensor, nn

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, GAP_SHADE
from deepform_dagster.training.recognizer.degrade import degrade
from deepform_dagster.training.recognizer.fitting import batches, fit
from deepform_dagster.training.recognizer.network import FULL, PhraseNetwork, export
from deepform_dagster.training.recognizer.typeset import ZOOM, typeset_strip

WIDTH = 384
STRETCHES = (0.8, 1.45, 1.1)  # least, most and usual
BATCH, FRESH, KEPT = 24, 12, 20_000
HAS_BFLOAT16 = torch.backends.cpu.get_cpu_capability() == "AVX512"


class Strip(NamedTuple):
    image: Image
    codes: list[int]
    lines: NDArray[np.float32]


def random_strip(rng: random.Random, stretches: tuple[float, float, float]) -> Strip:
    drawn = round(ZOOM * WIDTH / rng.triangular(*stretches))
    ink, text, lines, is_gap = typeset_strip(rng, drawn)
    columns = ((np.arange(WIDTH) + 0.5) * drawn / WIDTH).astype(int)
    image = degrade(rng, ink, WIDTH)
    image[:, is_gap[columns]] = GAP_SHADE
    codes = [ALPHABET.index(character) for character in text]
    return Strip(image, codes, lines[:, columns[FRAME // 2 :: FRAME]])


def as_tensor(images: Sequence[Image]) -> Tensor:
    strips = torch.from_numpy(np.stack(images))[:, None] / 255
    return strips.contiguous(memory_format=torch.channels_last)


def spelling_loss(network: PhraseNetwork, batch: list[Strip]) -> Tensor:
    """CTC loss for each character, and the error in the lines' places."""
    with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
        outputs = network(as_tensor([strip.image for strip in batch]))
    outputs = outputs.float()
    lengths = [len(strip.codes) for strip in batch]
    spelling = nn.functional.ctc_loss(
        outputs[..., :-2].log_softmax(2).transpose(0, 1),
        torch.tensor([code for strip in batch for code in strip.codes]),
        torch.full([len(batch)], WIDTH // FRAME),
        torch.tensor(lengths),
        reduction="sum",
        zero_infinity=True,
    )
    lines = torch.from_numpy(np.stack([strip.lines for strip in batch]))
    placement: Tensor = ((outputs[..., -2:].mT - lines).abs() * (lines > 0)).mean()
    return spelling / sum(lengths) + placement


def train(output: Path, steps: int = 24_000, seed: int = 0) -> None:
    """Writes OUTPUT (ONNX), and beside it a .pt checkpoint as it goes."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    rng = random.Random(seed)
    network = PhraseNetwork(*FULL)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    strips = batches(lambda: random_strip(rng, STRETCHES), rng, BATCH, FRESH, KEPT)
    fit(network, lambda _: spelling_loss(network, next(strips)), steps, output.with_suffix(".pt"))
    export(network, (as_tensor([strip.image for strip in next(strips)]) for _ in range(8)), output)


if __name__ == "__main__":
    typer.run(train)
