"""The PyTorch side of `bert`: an encoder that is also told where each word is and what is near."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_model, save_model
from torch import nn

from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.neural.passage import CONTEXT_WORDS, FEATURE_COUNT
from deepform_dagster.workshop.neural.pretrained import device, mixed_precision, transformers
from deepform_dagster.workshop.neural.settings import learning_curve, warm_up_steps
from deepform_dagster.workshop.neural.windows import Arrays, Batch

NEW_LAYER_PACE = 5  # times the encoder's learning rate
_LENGTH_STEP = 16  # few distinct shapes, since kernels are compiled for each
_ADDITIONS = "additions.safetensors"


class BertNetwork:
    def __init__(self, encoder: Any, tokenizer: Any, tag_count: int, seed: int) -> None:
        torch.manual_seed(seed)
        self.encoder = encoder.to(device())
        self._ends = tokenizer.cls_token_id, tokenizer.sep_token_id
        # A few hundred documents hold too few of the words to improve them.
        self._embed = encoder.get_input_embeddings().requires_grad_(False)
        width = self._embed.embedding_dim
        layout = nn.Linear(FEATURE_COUNT + CONTEXT_WORDS * width, width, bias=False)
        nn.init.zeros_(layout.weight)  # it starts as the encoder that was pretrained
        tags = nn.Linear(encoder.config.hidden_size, tag_count)
        self._additions = nn.ModuleDict({"layout": layout, "tags": tags}).to(device())

    def fit(self, batches: Iterator[Batch], settings: Settings) -> list[float]:
        rate, steps = settings["learning_rate"], settings["steps"]
        groups = [
            {"params": list(self.encoder.parameters()), "lr": rate},
            {"params": list(self._additions.parameters()), "lr": NEW_LAYER_PACE * rate},
        ]
        optimizer = torch.optim.AdamW(groups, fused=True)
        schedule = transformers().get_cosine_schedule_with_warmup(
            optimizer, warm_up_steps(steps), steps
        )
        losses = []  # with the encoder's dropout left off: it is slow on a CPU, and runs are short
        for windows, allowed in islice(batches, steps):
            chances = self._logits(windows).softmax(-1) * torch.as_tensor(allowed, device=device())
            loss = -(chances.sum(-1) + 1e-12).log().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        return learning_curve(losses)

    def predict(self, windows: Arrays) -> NDArray[np.float32]:
        with torch.no_grad():
            return np.asarray(self._logits(windows).cpu())

    def save_additions(self, folder: Path) -> None:
        save_model(self._additions, str(folder / _ADDITIONS))

    def load_additions(self, folder: Path) -> None:
        load_model(self._additions, folder / _ADDITIONS, device=device())

    def _logits(self, windows: Arrays) -> Any:
        """Computes each word's tag scores, at its first piece."""
        ids, owners, mask, firsts, context, features = (
            torch.as_tensor(array, device=device())
            for array in (*self._packed(windows["pieces"]), windows["context"], windows["features"])
        )
        rows = torch.arange(len(ids), device=device())[:, None]
        nearby = self._embed((context - 1).clamp(min=0)) * (context > 0)[..., None]
        with mixed_precision():
            layout = self._additions["layout"](torch.cat([features, nearby.flatten(2)], dim=-1))
            embedded = self._embed(ids) + layout[rows, owners]
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return self._additions["tags"](hidden[rows, firsts].float())

    def _packed(self, pieces: NDArray[np.int32]) -> tuple[NDArray[np.int64], ...]:
        """Each window's piece ids, the word of each, its mask, and each word's first piece."""
        counts = (pieces > 0).sum(axis=2)
        length = -(-(counts.sum(axis=1).max() + 2) // _LENGTH_STEP) * _LENGTH_STEP
        ids, owners, mask = np.zeros((3, len(pieces), length), np.int64)
        for row, window in enumerate(pieces):
            end = counts[row].sum() + 2
            ids[row, :end] = [self._ends[0], *(window[window > 0] - 1), self._ends[1]]
            owners[row, 1 : end - 1] = np.nonzero(window)[0]
            mask[row, :end] = 1
        return ids, owners, mask, 1 + counts.cumsum(axis=1) - counts
