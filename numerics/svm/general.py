"""Solving any primal whose dual has a box and at most one equality, through its dense matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numerics.codegen import Formula, generate
from numerics.codegen.functions import Generated
from numerics.solvers.smo import BoxProblem, DenseGram, PrecisionError, Settings, solve_box
from numerics.svm.declarations import check_declaration, declared_data, dimensions
from numerics.validation import Array

#: The matrix then takes 0.8 GB, and twice that while it is put together.
MOST_MULTIPLIERS = 10_000
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Optimum:
    """A solved primal. `variables` and `multipliers` go by their names in the problem."""

    variables: dict[str, Any]
    multipliers: dict[str, Any]
    objective: float
    duality_gap: float
    iterations: int


def solve(primal: Any, /, **data: ArrayLike) -> Optimum:
    """Solve a `Primal` for the given values of its data. Sizes are read from their shapes.

    Raises `NoSolverError`, with the reason, if the dual is not of a form that SMO takes.
    """
    declared = declared_data(primal)
    code = generate(_recipe, primal)
    values = _checked(declared, data)
    counts = [np.size(code[f"linear{k}"](*values)) for k in range(len(code.facts["ranks"]))]
    if sum(counts) > MOST_MULTIPLIERS:
        raise ValueError(
            f"The dual has {sum(counts):,} multipliers, and solve takes {MOST_MULTIPLIERS:,} at "
            "most. A dual in kernel form has no limit in KernelClassifier or KernelRegressor."
        )
    problem, hessian = _assembled(code, values, counts)
    try:
        solution = solve_box(problem, DenseGram(hessian), Settings(_TOLERANCE))
    except PrecisionError as error:
        raise PrecisionError(
            f"{error} Either the primal has no feasible point, or its data need scaling."
        ) from None

    parts = np.split(solution.multipliers, np.cumsum(counts)[:-1])
    ranks = code.facts["ranks"]
    found = [part if rank else part[0] for part, rank in zip(parts, ranks, strict=True)]

    def recovered(kind: str) -> dict[str, Any]:
        known = *values, *found, *solution.equality_multiplier
        return {name: code[f"{kind}{k}"](*known) for k, name in enumerate(code.facts[kind])}

    variables, multipliers = recovered("variable"), recovered("multiplier")
    objective, gap = solution.objective.item(), solution.gap.item()
    return Optimum(variables, multipliers, objective, gap, solution.iterations.item())


def _assembled(code: Generated, values: list[Array], counts: list[int]) -> tuple[BoxProblem, Array]:
    """The dual's vectors and its matrix, with the families of multipliers one after another."""

    def block(name: str, *shape: int, absent: float = np.nan) -> Array:
        return np.reshape(code[name](*values), shape) if name in code else np.full(shape, absent)

    families = list(enumerate(counts))
    hessian = np.block(
        [[block(f"hessian{k}_{m}", high, wide) for m, wide in families] for k, high in families]
    )
    linear, equality, lower, upper = (
        np.concatenate([block(f"{name}{k}", count, absent=absent) for k, count in families])
        for name, absent in {"linear": 0, "equality": 0, "lower": -np.inf, "upper": np.inf}.items()
    )
    if not all(np.isfinite(part).all() for part in (hessian, linear, equality)):
        raise ValueError("The dual is not finite for these data. Check them, or scale them.")
    total = float(code["total"](*values)) if "total" in code else None
    point, ones, constant = np.arange(len(linear)), np.ones(len(linear)), code["constant"](*values)
    problem = BoxProblem(point, ones, 0 * ones, linear, equality, lower, upper, total, constant)
    return problem, hessian


def _checked(declared: Mapping[str, Any], data: Mapping[str, ArrayLike]) -> list[Array]:
    """A value for each declared name, in order."""
    if unknown := sorted(set(data) - set(declared)):
        raise ValueError(f"The primal has no data named {', '.join(unknown)}.")
    values = {name: np.asarray(value, np.float64) for name, value in data.items()}
    for name in data:
        check_declaration(declared[name], values[name])
        for size, length in zip(dimensions(declared[name]), values[name].shape, strict=True):
            # A size is a name, whose first use fixes it, or a number.
            fixed = getattr(size, "value", length)
            if hasattr(size, "name"):
                fixed = values.setdefault(size.name, np.asarray(float(length)))
            if fixed != length:
                raise ValueError(f"{name} has shape {values[name].shape}, but {size} is {fixed}.")
    if missing := [name for name in declared if name not in values]:
        raise ValueError(f"The primal needs a value for {', '.join(missing)}.")
    return [values[name] for name in declared]


def _recipe(primal: Any) -> dict[str, Any]:
    from derivations.engine import scalar, substitute

    dual, standard = primal.dual, primal.dual.standard
    data = {f"data{k}": each for k, each in enumerate(declared_data(primal).values())}
    results: dict[str, Any] = {"constant": Formula(data, standard.constant)}
    if standard.total is not None:
        results["total"] = Formula(data, standard.total)
    for k, family in enumerate(standard.families):
        for name in ("linear", "equality", "lower", "upper"):
            if (term := getattr(family, name)) is not None:
                results[f"{name}{k}"] = Formula(data, term, family.indices)
        for m, other in enumerate(standard.families):
            results[f"hessian{k}_{m}"] = Formula(data, *standard.hessian(family, other))

    free = standard.free_variable or scalar("unused")
    solved = [family.multiplier for family in standard.families]
    known = data | {f"found{k}": each for k, each in enumerate([*solved, free])}
    way_back = {free: free}
    for variable, term in dual.way_back.items():
        way_back[variable] = substitute(term, way_back)
    variables = [each for each in primal.variables if each in way_back]
    for k, variable in enumerate(variables):
        results[f"variable{k}"] = Formula(known, way_back[variable])
    for k, each in enumerate(primal.constraints):
        results[f"multiplier{k}"] = Formula(known, dual.reduced(each.price), each.indices)
    results["variable"] = [variable.name for variable in variables]
    results["multiplier"] = [each.multiplier.name for each in primal.constraints]
    return results | {"ranks": [len(dimensions(each)) for each in solved]}
