"""The segmenter's networks and their loss."""

from typing import Any

import numpy as np

from deepform_dagster.workshop.neural.masks import GRID_HEIGHT, GRID_WIDTH, PIXELS_PER_CELL, Picture
from deepform_dagster.workshop.neural.network import Loss, Tensor, allowed_loss, tensorflow
from deepform_dagster.workshop.neural.windows import Arrays

_WIDENING = (1, 2, 3, 4, 6)  # filters at each level, as multiples of the first
_PLACES = np.stack(
    np.meshgrid(np.linspace(-1, 1, GRID_WIDTH), np.linspace(-1, 1, GRID_HEIGHT)), axis=-1
).astype(np.float32)


def unet_inputs(pictures: list[Picture]) -> Arrays:
    """Adds each pixel's place to the picture, since a convolution cannot tell where it is."""
    return {
        "picture": np.array(pictures, np.float32)[..., None] / 128,
        "place": np.broadcast_to(_PLACES, (len(pictures), *_PLACES.shape)),
    }


def build_unet(classes: int, filters: int) -> Any:
    _, keras = tensorflow()
    layers, cell = keras.layers, PIXELS_PER_CELL

    def convolved(grid: Tensor, width: int, size: int = 3, stride: int = 1) -> Tensor:
        grid = layers.Conv2D(width, size, stride, "same", use_bias=False)(grid)
        return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(grid))

    picture = keras.Input((GRID_HEIGHT * cell, GRID_WIDTH * cell, 1), name="picture")
    place = keras.Input(_PLACES.shape, name="place")
    # Each cell's pixels become its channels, which is far cheaper than convolving over pixels.
    patches = layers.Reshape((GRID_HEIGHT, cell, GRID_WIDTH, cell))(picture)
    patches = layers.Reshape((GRID_HEIGHT, GRID_WIDTH, -1))(layers.Permute((1, 3, 2, 4))(patches))
    levels = [convolved(layers.Concatenate()([patches, place]), filters)]
    for times in _WIDENING[1:]:
        levels.append(convolved(convolved(levels[-1], times * filters, stride=2), times * filters))
    grid = levels.pop()
    for skipped in reversed(levels):
        width = skipped.shape[-1]
        raised = layers.UpSampling2D()(layers.Conv2D(width, 1)(grid))
        grid = convolved(layers.Add()([raised, skipped]), width)
    # Nearly all of a page is background, and the network starts by saying so.
    prior = keras.initializers.Constant([4.0] + [0.0] * (classes - 1))
    logits = layers.Conv2D(classes, 1, bias_initializer=prior)(grid)
    return keras.Model({"picture": picture, "place": place}, logits)


def mask_loss(_: object, targets: Tensor, logits: Tensor) -> Tensor:
    """Weighs the loss of each cell. The targets hold its weight, then its allowed classes."""
    tf, _keras = tensorflow()
    weights = targets[..., 0]
    return tf.reduce_sum(weights * allowed_loss(targets[..., 1:], logits)) / tf.reduce_sum(weights)


def adversarial_loss(classes: int, weight: float, seed: int) -> tuple[Loss, list[Any]]:
    """As in pix2pix, a discriminator judges patches of page and mask. Also gives its variables."""
    tf, keras = tensorflow()
    keras.utils.set_random_seed(seed)
    layers = keras.layers
    discriminator = keras.Sequential([
        keras.Input((GRID_HEIGHT, GRID_WIDTH, 1 + classes)),
        *(layers.Conv2D(width, 4, 2, "same", activation="leaky_relu") for width in (16, 32, 32)),
        layers.Conv2D(1, 3),
    ])  # fmt: skip

    def loss(inputs: dict[str, Tensor], targets: Tensor, logits: Tensor) -> Tensor:
        page = tf.nn.avg_pool2d(inputs["picture"], PIXELS_PER_CELL, PIXELS_PER_CELL, "VALID")
        chances = tf.nn.softmax(logits)
        settled = tf.stop_gradient(chances + 1e-9) * targets[..., 1:]
        real = tf.concat([page, settled / tf.reduce_sum(settled, -1, keepdims=True)], -1)
        fake = tf.concat([page, chances], -1)
        # One step trains both, so each one's term must leave the other's weights alone.
        frozen = [tf.stop_gradient(each) for each in discriminator.trainable_variables]
        fooling = tf.nn.softplus(-discriminator.stateless_call(frozen, [], fake)[0])
        judging = tf.nn.softplus(-discriminator(real))
        judging += tf.nn.softplus(discriminator(tf.stop_gradient(fake)))
        return mask_loss(inputs, targets, logits) + weight * tf.reduce_mean(fooling + judging)

    return loss, discriminator.trainable_variables
