"""Every formula that the linear models compute with, lambdified from the derivations.

SymPy is imported only when a recipe has to run.
"""

from typing import Any

from numerics.codegen import Formula, Generated, Stated, generate

_SOFTMAX_RESULTS = (
    "safe_probability",
    "safe_log_probability",
    "safe_loss",
    "safe_slope",
    "safe_variance",
    "safe_weight",
)


def linear_formulas() -> Generated:
    """The products with X and the ridge, which are the same for every loss."""
    return generate(_linear)


def apply_to_columns(formulas: Generated, name: str, X: Any, columns: Any) -> Any:
    """Compute "scores" or "gradient" for each column of a matrix."""
    if columns.shape[1] == 1:
        return formulas[name](X, columns[:, 0])[:, None]
    return formulas[f"{name}_by_column"](X, columns)


def logistic_formulas() -> Generated:
    return generate(_logistic, Stated("logistic", "loss"), Stated("logistic", "probability"))


def softmax_formulas() -> Generated:
    return generate(_softmax, *(Stated("softmax", name) for name in _SOFTMAX_RESULTS))


def squared_formulas() -> Generated:
    return generate(_custom, Stated("ridge", "loss"))


def custom_formulas(loss: Any) -> Generated:
    """The formulas of a `sympy.Lambda`, and those that say whether Newton's method suits it."""
    return generate(_custom, loss)


def _linear() -> dict[str, Formula]:
    from derivations.engine import matrix, pointwise, sizes, substitute

    X, beta, u, w = pointwise.X, pointwise.beta, pointwise.u, pointwise.w
    scores, gradient = pointwise.scores, pointwise.gradient.result
    (K,) = sizes("K")
    B, U = matrix("B", X.shape[1], K), matrix("U", X.shape[0], K)
    weight, coefficient = pointwise.ridge.variables
    ridge, of_ridge = pointwise.ridge.expr, {"weight": weight, "coefficient": coefficient}
    return {
        "scores": Formula({"X": X, "beta": beta}, scores),
        "gradient": Formula({"X": X, "u": u}, gradient),
        "scores_by_column": Formula({"X": X, "B": B}, substitute(scores, {beta: B})),
        "gradient_by_column": Formula({"X": X, "U": U}, substitute(gradient, {u: U})),
        "hessian": Formula({"X": X, "w": w}, pointwise.hessian.result),
        "ridge": Formula(of_ridge, (ridge, ridge.diff(coefficient))),
        "ridge_curvature": Formula(of_ridge, ridge.diff(coefficient, 2)),
    }


def _pointwise(loss: Any) -> dict[str, Formula]:
    row = {"y": loss.y, "z": loss.z}
    return {
        "loss_and_slope": Formula(row, (loss.safe_value, loss.safe_slope)),
        "curvature": Formula(row, loss.safe_curvature),
    }


def _logistic(loss: Any, probability: Any) -> dict[str, Formula]:
    import sympy

    from derivations.engine.losses import Loss, stable

    z = Loss.z
    chances = 1 - probability(z), probability(z)
    return {
        **_pointwise(Loss(loss)),
        "probabilities": Formula({"z": z}, tuple(map(stable, chances))),
        "log_probabilities": Formula({"z": z}, tuple(stable(sympy.log(p)) for p in chances)),
    }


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
