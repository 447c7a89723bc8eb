"""Probit regression.

The label is the sign of the score plus normal noise of variance 1, so its probability is Φ(yz).
The general tool finds the inverse Mills ratio in the slope, and a form of the loss that is finite
far into the tail.
"""

import sympy

from derivations.engine import (
    SIGN,
    Derivation,
    Exercise,
    apply,
    at,
    diff,
    equals,
    erf,
    exp,
    function,
    half,
    log,
    main,
    pi,
    scalar,
    sqrt,
)
from derivations.engine.losses import Loss, links
from derivations.engine.losses.writing import named

label, score = sympy.symbols("y z", real=True)
probability = sympy.Lambda(score, (1 + sympy.erf(score / sympy.sqrt(2))) / 2)
loss = sympy.Lambda((label, score), -sympy.log(probability(label * score)))

y, z, t = scalar("y", SIGN), scalar("z"), scalar("t")
Phi = function("Phi", [t], probability)
phi = function("phi", [t], exp(-(t**2) / 2) / sqrt(2 * pi))

density = Derivation(
    "The slope of Φ is the normal density",
    diff(Phi(z), z),
    equals(half * (2 / sqrt(pi)) * exp(-(z**2) / 2) / sqrt(2), "the chain rule, through erf"),
    equals(phi(z), "collect the constants"),
)
symmetry = Derivation(
    "The other label has probability Φ(−z)",
    1 - Phi(z),
    equals((1 - erf(z / sqrt(2))) / 2, "write out Φ"),
    equals(Phi(-z), "erf is odd"),
)
likelihood = Derivation(
    "One formula gives the negative log-likelihood of either label",
    -(1 + y) / 2 * log(Phi(z)) - (1 - y) / 2 * log(1 - Phi(z)),
    equals(-(1 + y) / 2 * log(Phi(z)) - (1 - y) / 2 * log(Phi(-z)), "symmetry"),
    equals(-log(Phi(y * z)), "y is 1 or −1, so one term is left"),
    equals(apply(loss, y, z), "write out Φ"),
)

model = Loss(loss).derivation

mills = named(links.mills)
ratio_slope = Derivation(
    "The slope of the inverse Mills ratio",
    diff(mills(t), t),
    equals(diff(phi(t) / Phi(t), t), "write out the ratio"),
    equals(
        (-t * phi(t) * Phi(t) - phi(t) ** 2) / Phi(t) ** 2,
        "the quotient rule: the slope of φ is −tφ, and that of Φ is φ",
    ),
    equals(-(t + mills(t)) * mills(t), "each φ/Φ is the ratio again"),
)

rising = Exercise(
    "The curvature has the sign of tΦ(t) + φ(t), which tends to 0 on the left. Show that it rises.",
    diff(t * Phi(t) + phi(t), t),
    equals(Phi(t) + t * phi(t) - t * phi(t), "the product rule, and the slope of φ is −tφ"),
    equals(Phi(t), "a probability, so the function is positive everywhere"),
)
against_logistic = Exercise(
    "Which logistic curve 1/(1 + exp(−cz)) has the same slope at 0 as Φ? Try c = √(8/π).",
    at(diff(1 / (1 + exp(-sqrt(8 / pi) * z)), z), z, 0),
    equals(sqrt(8 / pi) / 4, "the logistic curve's slope at 0 is c/4"),
    equals(phi(0), "and that is the slope of Φ at 0"),
)
undecided = Exercise(
    "What is the curvature of the loss at z = 0?",
    at(diff(apply(loss, y, z), z, z), z, 0),
    equals(y**2 * (phi(0) / Phi(0)) ** 2, "only the square of the inverse Mills ratio is left"),
    equals(2 / pi, "y² = 1 and Φ(0) = 1/2"),
)

if __name__ == "__main__":
    main()
