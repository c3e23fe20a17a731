"""Trains the OCR recogniser on synthetic text. docs/ocr.md gives the command."""

import random
from collections.abc import Iterator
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
from deepform_dagster.training.recognizer.network import PhraseNetwork, export
from deepform_dagster.training.recognizer.typeset import ZOOM, typeset_strip

WIDTH = 384
BATCH = 24
FRESH = 12  # strips drawn anew for each batch; the rest are seen again, which halves the drawing
POOL = 20_000


class Strip(NamedTuple):
    image: Image
    codes: list[int]
    lines: NDArray[np.float32]


def random_strip(rng: random.Random) -> Strip:
    drawn = round(ZOOM * WIDTH / rng.triangular(0.8, 1.45, 1.1))
    ink, text, lines, is_gap = typeset_strip(rng, drawn)
    columns = ((np.arange(WIDTH) + 0.5) * drawn / WIDTH).astype(int)
    image = degrade(rng, ink, WIDTH)
    image[:, is_gap[columns]] = GAP_SHADE
    codes = [ALPHABET.index(character) for character in text]
    return Strip(image, codes, lines[:, columns[FRAME // 2 :: FRAME]])


def _batches(rng: random.Random) -> Iterator[list[Strip]]:
    pool = [random_strip(rng) for _ in range(BATCH)]
    while True:
        fresh = [random_strip(rng) for _ in range(FRESH)]
        yield fresh + rng.sample(pool, BATCH - FRESH)
        pool += fresh
        del pool[:-POOL]


def _images(batch: list[Strip]) -> Tensor:
    images = torch.from_numpy(np.stack([strip.image for strip in batch]))[:, None] / 255
    return images.contiguous(memory_format=torch.channels_last)


def _loss(network: PhraseNetwork, batch: list[Strip]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network(_images(batch))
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
    network = PhraseNetwork().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    # Muon wants matrices, so it gets flat views of the inner kernels.
    kernels = [weights for weights in network.parameters() if weights.ndim == 4][1:-1]
    matrices = [kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1) for kernel in kernels]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    optimizers = [
        torch.optim.Muon(matrices, lr=0.005, weight_decay=0.03),
        torch.optim.AdamW(others, lr=0.002, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda n: min((n + 1) / 60, 1 - n / steps))
        for o in optimizers
    ]
    batches, losses = _batches(random.Random(seed)), []
    for step in range(1, steps + 1):
        loss = _loss(network, next(batches))
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = kernel.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
        losses.append(loss.item())
        if step % 250 == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-250:]):.4f}", flush=True)
            torch.save(network.state_dict(), output.with_suffix(".pt"))
    export(network, (_images(next(batches)) for _ in range(8)), output)


if __name__ == "__main__":
    typer.run(train)
