"""A primal problem solved by CVXPY, and a derived dual solved without the project's solvers."""

import functools
import itertools
import operator

import cvxpy as cp
import numpy as np
from scipy.optimize import minimize

from derivations.engine.duality.tools import factors, involves, surplus, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free, free_indices
from numerics.codegen import Formula, to_function

TIGHT = {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}
ATOMS = {"abs": cp.abs, "exp": cp.exp, "log": cp.log, "max": cp.maximum, "min": cp.minimum}


def shape(term, data):
    return tuple(int(data[size.name]) for size in term.shape if size != t.ONE)


class Translation:
    """A primal in CVXPY's atoms. Every value is a matrix, and a sum is written out."""

    def __init__(self, primal, data):
        self.primal, self.data = primal, data
        self.variables = {each: cp.Variable(self.size(each)) for each in primal.variables}
        self.objective = cp.Minimize(cp.sum(self.value(primal.objective, {})))
        self.constraints = [
            self.relation(each.relation, at)
            for each in primal.constraints
            for at in self.places(free_indices(each.relation), {})
        ]

    def size(self, term):
        return tuple(1 if size == t.ONE else int(self.data[size.name]) for size in term.shape)

    def places(self, indices, at):
        ranges = (range(int(self.data[index.last.name])) for index in indices)
        return [at | dict(zip(indices, each, strict=True)) for each in itertools.product(*ranges)]

    def relation(self, relation, at):
        compare = {"=": operator.eq, "≤": operator.le, "≥": operator.ge}[relation.kind]
        return compare(self.value(relation.left, at), self.value(relation.right, at))

    def value(self, term, at):
        here = functools.partial(self.value, at=at)
        if not involves(term, self.variables):
            entries = evaluated(term, self.data)[tuple(at[index] for index in free_indices(term))]
            return cp.Constant(np.reshape(entries, self.size(term)))
        match term:
            case t.Variable():
                return self.variables[term]
            case t.Named(_, definition):
                return here(definition)
            case t.Subscript(t.Named(_, t.Array(body, (index,))), (row,)):
                return self.value(body, at | {index: at[row]})
            case t.Subscript(base, (row,)):
                return here(base)[at[row] : at[row] + 1, :].T
            case t.Subscript(base, (row, column)):
                return here(base)[at[row] : at[row] + 1, at[column] : at[column] + 1]
            case t.Multiply((*others, u, t.Apply("log", (ratio,)))) if involves(u, self.variables):
                below = ratio.denominator if isinstance(ratio, t.Quotient) else t.ONE
                entropy = cp.rel_entr(here(u), here(below))
                return functools.reduce(cp.multiply, map(here, others), entropy)
            case t.Apply("log", (t.Add((t.ONE, t.Apply("exp", (u,)))),)):
                return cp.logistic(here(u))
            case t.Apply("log", (t.Reduce("sum", t.Apply("exp", (u,)), index),)):
                parts = [self.value(u, each) for each in self.places([index], at)]
                return cp.log_sum_exp(cp.vstack(parts), keepdims=True)
            case t.Apply(name, arguments):
                return ATOMS[name](*map(here, arguments))
            case t.Power(t.Norm(operand, 2), t.Number(2)):
                return cp.sum(cp.square(here(operand)), keepdims=True)
            case t.Norm(operand, order):
                return cp.reshape(cp.norm(cp.vec(here(operand), "C"), order), (1, 1), "C")
            case t.Power(base, t.Number(exponent)):
                return here(base) ** float(exponent)
            case t.MatrixProduct(t.MatrixProduct(left, middle), v) if factors(left)[-1] == v.T:
                form = cp.reshape(cp.quad_form(here(v), here(middle)), (1, 1), "C")
                return cp.multiply(here(times(*factors(left)[:-1])), form)
            case t.MatrixProduct(t.Transpose(left), right) if left == right:
                return cp.sum(cp.square(here(left)), keepdims=True)
            case t.MatrixProduct(left, right):
                return here(left) @ here(right)
            case t.Reduce(kind, body, index):
                parts = [self.value(body, each) for each in self.places([index], at)]
                return cp.maximum(*parts) if kind == "max" else sum(parts)
            case t.Transpose(operand):
                return here(operand).T
            case t.Negation(operand):
                return -here(operand)
            case t.Quotient(top, bottom):
                return here(top) / here(bottom)
            case t.Add(parts):
                return sum(map(here, parts))
            case t.Multiply(parts):
                return functools.reduce(cp.multiply, map(here, parts))
        raise NotImplementedError(term)

    def minimum(self):
        return cp.Problem(self.objective, self.constraints).solve("CLARABEL")

    def minimum_given(self, values, tolerance):
        """The least objective with some variables held near these values; inf if infeasible."""
        held = [
            cp.abs(self.variables[each] - np.reshape(values[each.name], self.size(each)))
            <= tolerance
            for each in self.variables
            if each.name in values
        ]
        return cp.Problem(self.objective, self.constraints + held).solve("CLARABEL")


@functools.cache
def lambdified(term):
    names = {f"a{k}": v for k, v in enumerate(free(term)) if isinstance(v, t.Variable)}
    function = to_function("term", Formula(names, term, free_indices(term)))
    return function, [each.name for each in names.values()]


def evaluated(term, values):
    """An array with an axis for each free index, and then the term's own."""
    function, names = lambdified(term)
    return np.asarray(function.bare(*(np.asarray(values[name], float) for name in names)))


class NumericDual:
    """The dual as it is printed, as functions of one vector that holds all its multipliers."""

    def __init__(self, primal, data):
        self.dual, self.data = primal.dual, data
        self.shapes = {each.name: shape(each, data) for each in self.dual.multipliers}
        self.ends = np.cumsum([0, *(np.prod(each, dtype=int) for each in self.shapes.values())])
        self.stated = primal.entries["dual_problem"].lines

    def named(self, point):
        parts = (point[a:b] for a, b in itertools.pairwise(self.ends))
        pairs = zip(self.shapes.items(), parts, strict=True)
        return self.data | {name: part.reshape(size) for (name, size), part in pairs}

    def objective(self, point):
        return float(evaluated(self.stated[0][1], self.named(point)))

    def constraints(self):
        """Each as (is it an equation, A, c), for A·point + c = 0 or ≥ 0."""
        units = np.eye(self.ends[-1] + 1, self.ends[-1], -1)
        for relation in (term for label, term in self.stated if label == "subject to"):
            at = np.array([evaluated(surplus(relation), self.named(u)).ravel() for u in units])
            yield relation.kind == "=", (at[1:] - at[0]).T, at[0]

    def maximum(self):
        """The optimal value, and the data with the multipliers that reach it."""
        if self.ends[-1] == 0:
            return self.objective(np.zeros(0)), self.data
        is_quadratic = self.dual.simplify.degree(self.dual.objective, self.dual.multipliers) <= 2
        point = self._quadratic_maximum() if is_quadratic else self._smooth_maximum()
        return self.objective(point), self.named(point)

    def _quadratic_maximum(self):
        units, f = np.eye(self.ends[-1]), self.objective
        origin, along = f(0 * units[0]), np.array([f(u) for u in units])
        curvature = along[:, None] + along - origin - [[f(u + v) for v in units] for u in units]
        slope = along - origin + curvature.diagonal() / 2
        values, vectors = np.linalg.eigh(curvature)
        assert values.min() > -1e-8, "the dual is not concave"
        a, root = cp.Variable(len(units)), vectors * np.sqrt(values * (values > 1e-11))
        held = [A @ a + c == 0 if equal else A @ a + c >= 0 for equal, A, c in self.constraints()]
        goal = cp.Maximize(slope @ a - cp.sum_squares(a @ root) / 2)
        cp.Problem(goal, held).solve("CLARABEL", **TIGHT)
        return a.value

    def _smooth_maximum(self):
        constraints = list(self.constraints())
        a, room = cp.Variable(self.ends[-1]), cp.Variable()
        inside = [A @ a + c == 0 if equal else A @ a + c >= room for equal, A, c in constraints]
        centre = cp.Maximize(cp.minimum(room, 0.1) - 1e-4 * cp.sum_squares(a))
        cp.Problem(centre, inside).solve("CLARABEL")
        held = [
            {
                "type": "eq" if equal else "ineq",
                "fun": lambda x, A=A, c=c, edge=0 if equal else 1e-9: A @ x + c - edge,
                "jac": lambda x, A=A: A,
            }
            for equal, A, c in constraints
        ]
        loss = lambda x: np.nan_to_num(-self.objective(x), nan=1e9, posinf=1e9)  # noqa: E731
        options = {"ftol": 1e-12, "maxiter": 1000, "eps": 5e-10}
        point = a.value
        for _ in range(2):  # A restart forgets the curvature that was met on the way.
            point = minimize(loss, point, method="SLSQP", constraints=held, options=options).x
        return point


def recovered(primal, values):
    """The variables whose ways back need only the multipliers and one another."""
    values, found = dict(values), {}
    for variable, term in primal.dual.way_back.items():
        if all(each.name in values for each in free(term) if isinstance(each, t.Variable)):
            found[variable.name] = values[variable.name] = evaluated(term, values)
    return found
