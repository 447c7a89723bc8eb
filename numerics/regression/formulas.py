"""Every formula that the linear models compute with, lambdified from the derivations.

SymPy is imported only when a recipe has to run.
"""

from typing import Any

import numpy as np

from numerics.codegen import Formula, Generated, Stated, generate

_LOGISTIC_RESULTS = "loss", "probability", "log_odds"
_SOFTMAX_RESULTS = (
    "safe_probability",
    "safe_log_probability",
    "safe_loss",
    "safe_slope",
    "safe_variance",
    "safe_weight",
)


class Products:
    """The products with X and the ridge, which are the same for every loss."""

    def __init__(self, formulas: Generated) -> None:
        self._times = formulas["scores"].bare
        self._gradient = formulas["gradient"].bare
        self.hessian = formulas["hessian"].bare
        self.ridge = formulas["ridge"].bare
        self.ridge_curvature = formulas["ridge_curvature"].bare

    def times(self, X: Any, coefficients: Any) -> Any:
        # By columns, so that sums over a row's scores run along memory.
        return np.asfortranarray(self._times(X, coefficients))

    def gradient(self, X: Any, u: Any) -> Any:
        # BLAS is faster with the narrow factor on the left.
        return self._gradient(u, X).T

    def scores(self, X: Any, coefficients: Any) -> Any:
        """The same, where X lacks the intercept's column."""
        scores = self.times(X, coefficients[1:])
        scores += coefficients[0]
        return scores


def products() -> Products:
    return Products(linear_formulas())


def linear_formulas() -> Generated:
    return generate(_linear)


def summand_formulas() -> Generated:
    """The terms of the sums in Xβ and Xᵀu, for a compiled loop."""
    return generate(_summands)


def logistic_formulas() -> Generated:
    return generate(_logistic, *(Stated("logistic", name) for name in _LOGISTIC_RESULTS))


def softmax_formulas() -> Generated:
    return generate(_softmax, *(Stated("softmax", name) for name in _SOFTMAX_RESULTS))


def squared_formulas() -> Generated:
    return generate(_custom, Stated("ridge", "loss"))


def custom_formulas(loss: Any) -> Generated:
    """The formulas of a `sympy.Lambda`, and those that say whether Newton's method suits it."""
    return generate(_custom, loss)


def _linear() -> dict[str, Formula]:
    from derivations.engine.pointwise import X, beta, gradient, hessian, ridge, scores, u, w

    strength, coefficient = ridge.variables
    of_ridge = {"strength": strength, "coefficient": coefficient}
    return {
        "scores": Formula({"X": X, "beta": beta}, scores),
        "gradient": Formula({"X": X, "u": u}, gradient.result),
        "hessian": Formula({"X": X, "w": w}, hessian.result),
        "ridge": Formula(of_ridge, (ridge.expr, ridge.expr.diff(coefficient))),
        "ridge_curvature": Formula(of_ridge, ridge.expr.diff(coefficient, 2)),
    }


def _summands() -> dict[str, Formula]:
    from derivations.engine import pointwise, scalar, substitute, to_sympy
    from derivations.engine.pointwise import X, beta, i, j, k, u

    def summand(total: Any, **entries: Any) -> Formula:
        term = substitute(total.body, {entry: scalar(name) for name, entry in entries.items()})
        return Formula({name: to_sympy(scalar(name)) for name in entries}, to_sympy(term))

    score: Any = pointwise.score_derivative.steps[0].term
    return {
        "score_summand": summand(score.operand, x=X[i, k], beta=beta[k]),
        "gradient_summand": summand(pointwise.gradient_entry.result, x=X[i, j], u=u[i]),
    }


def _pointwise(loss: Any) -> dict[str, Formula]:
    row = {"y": loss.y, "z": loss.z}
    return {
        "loss_and_slope": Formula(row, (loss.safe_value, loss.safe_slope)),
        "curvature": Formula(row, loss.safe_curvature),
    }


def _logistic(loss: Any, probability: Any, log_odds: Any) -> dict[str, Formula]:
    import sympy

    from derivations.engine.losses import Loss, stable

    z = Loss.z
    chances = 1 - probability(z), probability(z)
    return {
        **_pointwise(Loss(loss)),
        "probabilities": Formula({"z": z}, tuple(map(stable, chances))),
        "log_probabilities": Formula({"z": z}, tuple(stable(sympy.log(p)) for p in chances)),
        "log_odds": _by_weights(log_odds),
    }


def _by_weights(log_odds: Any) -> Formula:
    """The score at which a class has its share of the weight of itself and one other class."""
    import sympy

    from derivations.engine import scalar, substitute, to_sympy
    from derivations.logistic import sigma

    own, other = sympy.symbols("own other", positive=True)
    share = scalar("share")
    score = to_sympy(substitute(log_odds.start, {sigma(log_odds.result): share}))
    score = sympy.simplify(score.subs(to_sympy(share), own / (own + other)))
    return Formula({"own": own, "other": other}, sympy.expand_log(score))


def _softmax(*derivations: Any) -> dict[str, Formula]:
    from derivations.engine import define
    from derivations.softmax import T, Z, i, k, m

    probability, log_probability, loss, slope, variance, weight = (d.result for d in derivations)
    per_row = define("losses", loss, i), define("slopes", slope, i, k)
    return {
        "probabilities": Formula({"Z": Z}, probability, indices=(i, k)),
        "log_probabilities": Formula({"Z": Z}, log_probability, indices=(i, k)),
        "loss_and_slope": Formula({"T": T, "Z": Z}, per_row),
        "own_curvature": Formula({"Z": Z}, variance, indices=(i, k)),
        "curvature": Formula({"Z": Z}, weight, indices=(k, m, i)),
    }


def _custom(stated: Any) -> dict[str, Formula]:
    import sympy

    from derivations.engine.losses import Loss

    loss = Loss(stated)
    proved = sympy.Piecewise((1, loss.convex_when), (0, True))
    rough = [each for each in loss.breaks if not each.is_smooth]
    return {
        **_pointwise(loss),
        "is_proved_convex": Formula({"y": loss.y}, proved),
        **{
            f"break_{number}": Formula({"y": loss.y}, (each.at, each.value_jump, each.slope_jump))
            for number, each in enumerate(rough)
        },
    }
