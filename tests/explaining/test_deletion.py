import itertools

import numpy as np
import pytest
import shap
from lime.lime_text import LimeTextExplainer

from argora._explaining.deletion import leave_one_out, lime, shapley
from argora._explaining.words import Game

WORDS = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", *(f"idle{letter}" for letter in "abcdefgh")]


def score(texts):
    """Words that count alone, together, and in each other's place."""
    sets = [set(text.split()) for text in texts]
    return np.array(
        [
            0.1
            + 0.3 * ("alpha" in s)
            - 0.1 * ("beta" in s)
            + 0.4 * ({"gamma", "delta"} <= s)
            + 0.2 * bool({"epsilon", "zeta"} & s)
            for s in sets
        ]
    )


def game(n_words):
    return Game(" ".join(WORDS[:n_words]), score)


def test_leave_one_out_is_the_loss_without_each_word():
    assert leave_one_out(game(7)) == pytest.approx([0.3, -0.1, 0.4, 0.4, 0, 0, 0])


def test_exact_shapley_equals_the_mean_over_all_orders():
    gains = np.zeros(6)
    for order in itertools.permutations(range(6)):
        values = score([" ".join(WORDS[i] for i in order[:n]) for n in range(7)])
        gains[list(order)] += np.diff(values) / 720
    assert shapley(game(6), seed=0) == pytest.approx(gains)


def test_exact_shapley_equals_the_shap_package():
    def of_masks(masks):
        return score([" ".join(itertools.compress(WORDS, mask)) for mask in masks])

    theirs = shap.ExactExplainer(of_masks, shap.maskers.Independent(np.zeros((1, 8))))(np.ones((1, 8)))
    assert shapley(game(8), seed=0) == pytest.approx(theirs.values[0], abs=1e-9)


def test_sampled_shapley_is_close_and_adds_up():
    weights = shapley(game(14), seed=0)
    assert weights == pytest.approx([0.3, -0.1, 0.2, 0.2, 0.1, 0.1] + [0] * 8, abs=0.04)
    assert weights.sum() == pytest.approx(0.8)


def test_lime_agrees_with_the_lime_package():
    def both_classes(texts):
        return np.column_stack([1 - score(texts), score(texts)])

    explained = LimeTextExplainer(random_state=0).explain_instance(" ".join(WORDS), both_classes, num_features=14)
    theirs = dict(explained.as_list())
    assert lime(game(14), seed=0) == pytest.approx([theirs[word] for word in WORDS], abs=0.06)


@pytest.mark.parametrize("method", [lime, shapley])
def test_a_single_word_takes_the_weight(method):
    (weight,) = method(game(1), seed=0)
    assert 0 < weight <= 0.3 + 1e-9
