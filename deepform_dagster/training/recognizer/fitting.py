"""The training loop that both recognizers share."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Example = TypeVar("Example")

RATE = 0.005  # of Muon, which steps the inner kernels
OTHER_RATE = 0.002  # of AdamW, which steps the rest
WEIGHT_DECAY = 0.03
MOMENTUM = 0.95
WARM_UP_STEPS = 60


def batches(
    draw: Callable[[], Example], rng: random.Random, size: int, fresh: int, kept: int
) -> Iterator[list[Example]]:
    """Only `fresh` examples are drawn for each batch. The rest are among the last `kept`."""
    pool = [draw() for _ in range(20 * size)]
    while True:
        drawn = [draw() for _ in range(fresh)]
        yield drawn + rng.sample(pool, size - fresh)
        pool += drawn
        del pool[:-kept]


def fit(
    network: nn.Module,
    loss: Callable[[float], Tensor],
    steps: int,
    checkpoint: Path,
    top_pace: float = 1.0,
) -> None:
    """`loss` is given the share of the steps that is done, and scores the next batch."""
    kernels = [weights for weights in network.parameters() if weights.ndim == 4][1:-1]
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    adam = torch.optim.AdamW(others, fused=True)
    losses = []
    for step in range(1, steps + 1):
        pace = top_pace * min(step / WARM_UP_STEPS, 1 - (step - 1) / steps)
        network.zero_grad()
        value = loss(step / steps)
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        adam.param_groups[0]["lr"] = pace * OTHER_RATE
        adam.step()
        for kernel, momentum in zip(kernels, momenta, strict=True):
            _muon_step(kernel, momentum, pace * RATE)
        losses.append(value.item())
        if step % 250 == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-250:]):.4f}", flush=True)
            torch.save(network.state_dict(), checkpoint)


@torch.no_grad()
def _muon_step(kernel: Tensor, momentum: Tensor, rate: float) -> None:
    """As `torch.optim.Muon`, whose bfloat16 takes longer than a whole batch on most processors."""
    assert kernel.grad is not None
    momentum.lerp_(kernel.grad, 1 - MOMENTUM)
    update = nn.functional.normalize(kernel.grad.lerp(momentum, MOMENTUM).flatten(), dim=0)
    update = update.view(len(kernel), -1)
    for _ in range(5):  # Newton-Schulz steps toward the nearest orthogonal matrix
        gram = update @ update.T
        update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
    kernel.mul_(1 - rate * WEIGHT_DECAY).sub_(update.view(kernel.shape), alpha=rate)
