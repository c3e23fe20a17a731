"""Makes the quick recognizer from the careful one: prunes it, then teaches it to agree."""

import random
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
import typer
from torch import Tensor, nn

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.recognizer import CAREFUL, run_network
from deepform_dagster.training.recognizer.fitting import batches, fit
from deepform_dagster.training.recognizer.network import FULL, SLIM, PhraseNetwork, export
from deepform_dagster.training.recognizer.train import as_tensor, random_strip, spelling_loss

STRETCHES = (0.75, 1.25, 0.97)  # least, most and usual: it is shown narrower text
BATCH, FRESH, KEPT = 16, 6, 8000
# Softened odds teach faster. They cool to the true ones as training goes on.
FIRST_TEMPERATURE = 2.5
LAST_PACE = 0.35


def _dequantized(path: Path, network: PhraseNetwork) -> PhraseNetwork:
    """`network`, given the weights of the file that was exported from one like it."""
    graph = onnx.load(path).graph
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    nodes = [node for node in graph.node if node.op_type.endswith("Conv")]
    places = [(layer[0].weight, layer[1].bias) for layer in network.layers]
    places.append((network.outputs.weight, network.outputs.bias))
    for node, place in zip(nodes, places, strict=True):
        if node.op_type == "Conv":
            weights, bias = (stored[name] for name in node.input[1:])
        else:
            input_scale, weights, scales, bias = (stored[node.input[n]] for n in (1, 3, 4, 8))
            weights, bias = weights * scales[:, None, None, None], bias * scales * input_scale
        for parameter, values in zip(place, (weights, bias), strict=True):
            parameter.data = torch.tensor(values).float()
    return network.eval()


@torch.no_grad()
def _pruned(full: PhraseNetwork, strips: Tensor) -> PhraseNetwork:
    """Keeps the channels that the next layer leans on most, each with its mean and spread."""
    slim = PhraseNetwork(*SLIM)
    features, sums, importances = strips, [], []
    followers = [*(layer[0] for layer in full.layers[1:]), full.outputs]
    for index, (layer, follower) in enumerate(zip(full.layers, followers, strict=True)):
        sums.append(layer[:2](features))
        features = sums[-1].relu() + (features if index >= len(full.shapes) else 0)
        importance = features.std((0, 2, 3)) * follower.weight.transpose(0, 1).flatten(1).norm(
            dim=1
        )
        importances.append(importance / importance.mean())
    # The context layers add to one set of channels, so they must all keep the same.
    shared = len(full.shapes) - 1
    importances[shared:] = [torch.stack(importances[shared:]).sum(0)] * len(importances[shared:])
    before = torch.tensor([0])
    for old, new, summed, importance in zip(
        full.layers, slim.layers, sums, importances, strict=True
    ):
        kept = importance.topk(new[0].out_channels).indices
        weights = old[0].weight[kept][:, before]
        new[0].weight.copy_(nn.functional.normalize(weights, dim=(1, 2, 3)))  # type: ignore[arg-type]
        new[1].weight.copy_(summed.std((0, 2, 3))[kept])
        new[1].bias.copy_(summed.mean((0, 2, 3))[kept])
        before = kept
    slim.outputs.weight.copy_(full.outputs.weight[:, before])
    slim.outputs.load_state_dict({"bias": full.outputs.bias}, strict=False)
    return slim


def distill(output: Path, steps: int = 6500, seed: int = 0) -> None:
    """Writes OUTPUT (ONNX), and beside it a .pt checkpoint as it goes."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    rng = random.Random(seed)

    def draw() -> tuple[Image, Tensor]:
        image = random_strip(rng, STRETCHES).image
        return image, torch.from_numpy(run_network(CAREFUL, image).astype(np.float16))

    examples = batches(draw, rng, BATCH, FRESH, KEPT)

    def next_batch() -> tuple[Tensor, Tensor]:
        images, taught = zip(*next(examples), strict=True)
        return as_tensor(images), torch.stack(taught).float()

    network = _pruned(_dequantized(CAREFUL, PhraseNetwork(*FULL)), next_batch()[0])
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss(done: float) -> Tensor:
        images, taught = next_batch()
        outputs = network(images)
        heat = max(FIRST_TEMPERATURE * (1 - done), 1.0)
        mine, theirs = ((each[..., :-2] / heat).log_softmax(2) for each in (outputs, taught))
        spelling = (theirs.exp() * (theirs - mine)).sum(2).mean()
        is_letter = taught[..., :-2].argmax(2, keepdim=True) > 1
        placement = ((outputs[..., -2:] - taught[..., -2:]).abs() * is_letter).mean()
        total: Tensor = 6 * heat * spelling + 4 * placement
        return total

    fit(network, loss, steps, output.with_suffix(".pt"))
    finish(network, rng, steps // 3, output)


def finish(network: PhraseNetwork, rng: random.Random, steps: int, output: Path) -> None:
    """Trains on the true text. A pupil hedges between frames, which doubles or drops letters."""
    strips = batches(lambda: random_strip(rng, STRETCHES), rng, BATCH, FRESH, KEPT)
    checkpoint = output.with_suffix(".pt")
    fit(network, lambda _: spelling_loss(network, next(strips)), steps, checkpoint, LAST_PACE)
    export(network, (as_tensor([strip.image for strip in next(strips)]) for _ in range(8)), output)


if __name__ == "__main__":
    typer.run(distill)
