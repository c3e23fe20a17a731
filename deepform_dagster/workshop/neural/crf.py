"""A linear-chain CRF. `transitions[a, b]` scores the tag b straight after the tag a."""

import numpy as np
from scipy.special import softmax

from deepform_dagster.models.interface import Floats
from deepform_dagster.workshop.neural.entities import Tags
from deepform_dagster.workshop.neural.network import Tensor, tensorflow


def crf_loss(allowed: Tensor, logits: Tensor, transitions: Tensor) -> Tensor:
    """For each window, minus the log of the chance that every token takes an allowed tag."""
    tf, _ = tensorflow()
    odds = tf.nn.softmax(logits) + 1e-12
    # All paths and the allowed paths go through the forward algorithm side by side.
    by_token = tf.transpose(tf.concat([odds, odds * allowed], axis=0), [1, 0, 2])
    moves = tf.exp(transitions)

    def advance(before: Tensor, token: Tensor) -> Tensor:
        return (before / tf.reduce_sum(before, axis=1, keepdims=True)) @ moves * token

    totals = tf.reduce_sum(tf.math.log(tf.reduce_sum(tf.scan(advance, by_token), axis=2)), axis=0)
    everything, wanted = tf.split(totals, 2)
    return everything - wanted


def marginals(logits: Floats, transitions: Floats) -> Floats:
    """Each token's chance of each tag, over all paths."""
    odds, moves = softmax(logits, axis=1), np.exp(transitions)
    forward, backward = odds.copy(), np.ones_like(odds)
    for index in range(1, len(odds)):
        forward[index] *= (forward[index - 1] / forward[index - 1].sum()) @ moves
        later = odds[-index] * backward[-index]
        backward[-index - 1] = moves @ (later / later.sum())
    both = forward * backward
    return np.asarray(both / both.sum(axis=1, keepdims=True))


def viterbi(logits: Floats, transitions: Floats) -> Tags:
    """The likeliest path."""
    best, came_from = logits[0], []
    for token in logits[1:]:
        paths = best[:, None] + transitions
        came_from.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + token
    path = [best.argmax()]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return np.array(path[::-1])
