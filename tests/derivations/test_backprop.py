"""The network's gradients against hand-coded ones, and against scikit-learn's."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.neural_network import MLPClassifier

from derivations import backprop
from derivations.engine import text
from numerics.examples.backprop import GRADIENTS, of_one_case


def a_case(seed, inputs=4, units=5, classes=3):
    random = np.random.default_rng(seed)
    shapes = (units, inputs), (units,), (classes, units), (classes,)
    x, y = random.normal(size=inputs), np.eye(classes)[seed % classes]
    return x, y, *(random.normal(size=shape) for shape in shapes)


def test_the_results_are_the_textbooks():
    assert [text(chain.result) for chain in GRADIENTS] == ["δ xᵀ", "δ", "u hᵀ", "u"]
    assert text(backprop.u.definition) == "p − y"
    assert text(backprop.delta.definition) == "(Vᵀ u) ⊙ (1 − h²)"


@pytest.mark.parametrize("seed", range(5))
def test_the_loss_and_the_gradients_are_the_hand_coded_ones(seed):
    x, y, W, b, V, c = case = a_case(seed)
    chances = softmax(V @ np.tanh(W @ x + b) + c)
    inner = ((chances - y) @ V) / np.cosh(W @ x + b) ** 2
    expected = np.outer(inner, x), inner, np.outer(chances - y, np.tanh(W @ x + b)), chances - y
    assert of_one_case(backprop.L)(*case) == pytest.approx(-np.log(chances @ y))
    for found, by_hand in zip(of_one_case(GRADIENTS)(*case), expected, strict=True):
        assert found == pytest.approx(by_hand)


def test_a_step_of_descent_is_scikit_learns():
    x, y, W, b, V, c = case = a_case(1)
    peer = MLPClassifier(
        [len(b)], activation="tanh", solver="sgd", alpha=0, momentum=0, learning_rate_init=0.1
    )
    peer.partial_fit([x], [y.argmax()], classes=range(len(y)))
    peer.coefs_[0][:], peer.coefs_[1][:] = W.T, V.T
    peer.intercepts_[0][:], peer.intercepts_[1][:] = b, c
    peer.partial_fit([x], [y.argmax()])
    moved = peer.coefs_[0].T, peer.intercepts_[0], peer.coefs_[1].T, peer.intercepts_[1]
    for weight, slope, theirs in zip(case[2:], of_one_case(GRADIENTS)(*case), moved, strict=True):
        assert weight - 0.1 * slope == pytest.approx(theirs)
