"""TensorFlow as every Keras model here uses it: loaded late, seeded, and stored as arrays."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.neural.settings import learning_curve, warm_up_steps
from deepform_dagster.workshop.neural.windows import Arrays, Batch

Tensor = Any
Loss = Callable[[dict[str, Tensor], Tensor, Tensor], Tensor]  # of inputs, targets and outputs

_WEIGHTS = "weights.npz"


@cache
def tensorflow() -> tuple[Any, Any]:
    """Imports TensorFlow and Keras, which use a GPU where there is one."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # workers share it
    if threads := os.environ.get("OMP_NUM_THREADS"):
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", threads)
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", threads)
    import keras
    import tensorflow as tf

    return tf, keras


@dataclass
class Network:
    build: Callable[[], Any]  # makes the Keras model, whose inputs are a dictionary
    weights: list[NDArray[np.float32]] = field(default_factory=list)

    def fit(
        self, batches: Iterator[Batch], loss: Loss, settings: Settings, also: Sequence[Any] = ()
    ) -> list[float]:
        """Returns the learning curve. `also` holds the loss's own variables, to be trained too."""
        tf, keras = tensorflow()
        keras.utils.set_random_seed(settings["seed"])
        model, steps = self.build(), settings["steps"]
        variables = [*model.trainable_variables, *also]
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0,
            steps,
            warmup_target=float(settings["learning_rate"]),
            warmup_steps=warm_up_steps(steps),
        )
        optimizer = keras.optimizers.Adam(schedule, global_clipnorm=5.0)
        optimizer.build(variables)

        def step(inputs: Arrays, targets: Tensor) -> Tensor:
            with tf.GradientTape() as tape:
                value = loss(inputs, targets, model(inputs, training=True))
            optimizer.apply(tape.gradient(value, variables), variables)
            return value

        compiled = tf.function(step, autograph=False)
        losses = [float(compiled(*batch)) for batch in islice(batches, steps)]
        self.weights = model.get_weights()
        return learning_curve(losses)

    def predict(self, inputs: Arrays) -> NDArray[np.float32]:
        return np.asarray(self._compiled(inputs))

    def save(self, folder: Path) -> None:
        np.savez(folder / _WEIGHTS, *self.weights)

    def load(self, folder: Path) -> None:
        with np.load(folder / _WEIGHTS) as stored:
            self.weights = list(stored.values())

    @cached_property
    def _compiled(self) -> Any:
        tf, _ = tensorflow()
        model = self.build()
        model.set_weights(self.weights)
        shapes = {name: tf.TensorSpec(each.shape, each.dtype) for name, each in model.input.items()}
        return tf.function(lambda inputs: model(inputs), input_signature=[shapes], autograph=False)


def allowed_loss(allowed: Tensor, logits: Tensor) -> Tensor:
    """Cross-entropy where any of the allowed classes is a right answer."""
    tf, _ = tensorflow()
    return -tf.math.log(tf.reduce_sum(tf.nn.softmax(logits) * allowed, axis=-1) + 1e-12)
