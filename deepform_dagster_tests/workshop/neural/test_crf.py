from itertools import pairwise, product

import numpy as np
import pytest

from deepform_dagster.workshop.neural.crf import crf_loss, marginals, viterbi

TOKENS, TAGS = 5, 3


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_listing_every_path(seed):
    rng = np.random.default_rng(seed)
    logits, transitions = rng.normal(0, 2, (TOKENS, TAGS)), rng.normal(0, 2, (TAGS, TAGS))
    paths = np.array(list(product(range(TAGS), repeat=TOKENS)))
    moves = [sum(transitions[pair] for pair in pairwise(path)) for path in paths]
    odds = np.exp(logits[np.arange(TOKENS), paths].sum(axis=1) + moves)
    chances = odds / odds.sum()
    allowed = (rng.random((TOKENS, TAGS)) < 0.4) | np.eye(TAGS, dtype=bool)[paths[7]]

    assert viterbi(logits, transitions).tolist() == paths[chances.argmax()].tolist()
    expected = np.einsum("p,ptk->tk", chances, np.eye(TAGS)[paths])
    assert marginals(logits, transitions) == pytest.approx(expected)
    loss = crf_loss(allowed[None].astype(float), logits[None], transitions)
    is_allowed = allowed[np.arange(TOKENS), paths].all(axis=1)
    assert float(loss[0]) == pytest.approx(-np.log(chances[is_allowed].sum()))
