"""Evaluates a term in floats. Integrals and expectations are linear, and little more is assumed.

A sum that cancels to rounding error is exactly 0, so two values are compared by their ratio alone.
"""

from __future__ import annotations

import itertools
import math
import operator
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from derivations.documents.errors import UnreadableError
from derivations.documents.evidence.points import SIGNED, Atom, Point, uniform
from derivations.documents.readings.terms import Unreadable, is_vector
from derivations.documents.scope.givens import Declaration
from derivations.documents.trees.tree import SCALAR, Tree, letter

Value = Any  # a float, or an array with two axes
UNDEFINED = (ArithmeticError, ValueError, IndexError, np.linalg.LinAlgError)
_MOST_TERMS = 400
_STEP = 1e-4
_WEIGHTS = (0.2, 0.35, 0.45)
_GAUSS = ((0.1127016653792583, 5 / 18), (0.5, 8 / 18), (0.8872983346207417, 5 / 18))
_TANH_SINH = [
    (
        1 / (1 + math.exp(-math.pi * math.sinh(t))),
        math.pi * math.cosh(t) / (4 * math.cosh(math.pi / 2 * math.sinh(t)) ** 2) / 16,
    )
    for t in (n / 16 for n in range(-49, 50))
]


class TooLong(UnreadableError):
    """The work on one claim has passed a limit."""


def _binomial(n: float, k: float) -> float:
    if n == int(n) >= 0 and k == int(k) and not 0 <= k <= n:
        return 0.0
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


_SAME_NAME = ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc")
_FUNCTIONS: dict[str, Callable[..., float]] = {name: getattr(math, name) for name in _SAME_NAME} | {
    "gamma": math.gamma,
    "abs": abs,
    "max": max,
    "min": min,
    "arctan": math.atan,
    "arcsin": math.asin,
    "arccos": math.acos,
    "arcsinh": math.asinh,
    "cot": lambda x: 1 / math.tan(x),
    "sec": lambda x: 1 / math.cos(x),
    "csc": lambda x: 1 / math.sin(x),
    "sign": lambda x: float((x > 0) - (x < 0)),
    "binom": _binomial,
}
_RELATIONS = {"=": operator.eq, r"\ne": operator.ne, "<": operator.lt, r"\le": operator.le}
_RELATIONS |= {">": operator.gt, r"\ge": operator.ge}


def largest(value: Value) -> float:
    return abs(value) if isinstance(value, float) else float(np.abs(value).max())


def _each(function: Callable[..., Any], *values: Value) -> Value:
    if all(isinstance(value, float) for value in values):
        return float(function(*values))
    return np.frompyfunc(function, len(values), 1)(*values).astype(float)


def _plain(array: Value) -> Value:
    return float(array.item()) if not isinstance(array, float) and array.size == 1 else array


def _flat(values: Iterable[Value]) -> list[float]:
    return [x for v in values for x in ([v] if isinstance(v, float) else v.ravel().tolist())]


@dataclass
class Frame:
    """A point, with what is bound, resampled or nudged at one place in a term."""

    point: Point
    noise: float = 1e-11
    deadline: float = math.inf
    bound: dict[str, Value] = field(default_factory=dict)
    salts: dict[str, object] = field(default_factory=dict)  # by a name, or by its letter
    nudges: tuple[tuple[Atom, float], ...] = ()
    drivers: tuple[Tree, ...] = ()  # the defined names through which dependents vary
    known: dict[str, Value] = field(default_factory=dict)
    inner: dict[object, Frame] = field(default_factory=dict)

    def within(self, key: object, **changes: Any) -> Frame:
        if key not in self.inner:
            if time.thread_time() > self.deadline:
                raise TooLong("the time limit was reached")
            self.inner[key] = replace(self, known={}, inner={}, **changes)
        return self.inner[key]

    def binding(self, text: str, value: Value) -> Frame:
        key = (text, value if isinstance(value, float) else value.tobytes())
        return self.inner.get(key) or self.within(key, bound={**self.bound, text: value})

    def salted(self, names: Iterable[str], salt: object) -> Frame:
        salts = dict.fromkeys(names, salt)
        return self.within((salt, *salts), salts=self.salts | salts)

    def __call__(self, term: Tree) -> Value:
        value = self.known.get(term.key)
        if value is None:
            value = self.known[term.key] = _METHODS[term.kind](self, term)
        return value

    def total(self, values: list[Value]) -> Value:
        result = sum(values, 0.0)
        is_noise = values and largest(result) < self.noise * max(map(largest, values))
        return result * 0.0 if is_noise else result

    def _dimensions(self, term: Tree) -> tuple[int, int]:
        rows, columns = map(self.point.size, term.shape)
        if rows * columns > _MOST_TERMS:
            raise TooLong(f"an array has more than {_MOST_TERMS} entries")
        return rows, columns

    def _filled(self, term: Tree, entry: Callable[[int, int], float]) -> Value:
        rows, columns = self._dimensions(term)
        return np.array([[entry(i + 1, j + 1) for j in range(columns)] for i in range(rows)])

    def _nudged(self, value: Value, atom: Atom) -> Value:
        for target, step in self.nudges:
            if target[: len(atom)] == atom and isinstance(value, float):
                value += step * (target == atom)
            elif target[: len(atom)] == atom:
                value = value.copy()
                value[self._position(value, target[len(atom) :])] += step
            elif atom[0] in self.point.dependents and target[0] != atom[0] and not self.drivers:
                value = value * (1 + step * uniform(atom[0], *target)) + step * step
        if self.drivers and atom[0] in self.point.dependents:
            value = value * self._smooth(atom[0], _flat(map(self, self.drivers)))
        return value

    @staticmethod
    def _position(array: Value, place: Atom) -> tuple[int, ...]:
        at = [int(one) - 1 for one in place]
        if min(at) < 0 or any(one != int(one) for one in place):
            raise IndexError
        return (*at,) if len(at) == 2 else (0, at[0]) if len(array) == 1 else (at[0], 0)

    def _salt(self, text: str) -> tuple[object, ...]:
        salt = self.salts and (self.salts.get(text), self.salts.get(f"~{letter(text)}"))
        return (salt,) if salt and any(salt) else ()

    def _var(self, term: Tree) -> Value:
        text, point = term.text, self.point
        atom = (text, *_flat(map(self, term.parts)))
        if text in self.bound:
            value = self.bound[text]
        elif term.shape == SCALAR:
            value = point.value(atom + (self._salt(text) if text not in point.sizes else ()))
        else:
            value = self._array_of(term, atom + self._salt(text))
        return self._nudged(value, atom) if self.nudges or self.drivers else value

    def _array_of(self, term: Tree, atom: Atom) -> Value:
        point = self.point
        value = self._filled(term, lambda i, j: point.value((*atom, i, j)))
        declared = point.variables.get(term.text)
        traits = declared.traits if declared else frozenset()
        is_square = term.shape[0] == term.shape[1]
        if "orthogonal" in traits and "1" not in term.shape and len(value) >= len(value.T):
            return np.linalg.qr(value)[0]
        is_general = declared and declared.is_near and letter(term.text) in "ABCMWX"
        is_tacit = "symmetry" in point.conventions and not is_general
        is_definite = bool(traits & {"definite", "semidefinite"}) or is_tacit
        if is_square and is_definite:
            return value @ value.T + np.eye(len(value)) / 2
        if is_square and "symmetric" in traits:
            value = (value + value.T) / 2
        is_free = not (declared and (declared.values or declared.upper)) and point.style != SIGNED
        return value + np.eye(len(value)) if is_square and is_free else value

    def _named(self, term: Tree) -> Value:
        value = self(term.parts[0])
        if any(target[0] == f"={term.text}" for target, _ in self.nudges):
            return self._nudged(value, (f"={term.text}", *_flat(map(self, term.parts[1:]))))
        return value

    def _idx(self, term: Tree) -> float:
        if term.text in self.bound:
            return self._nudged(self.bound[term.text], (term.text,))
        point, atom = self.point, (term.text,)
        if atom not in point.atoms:
            order = sum(len(one) == 2 and one[1] == "index" for one in point.atoms)
            point.atoms[term.text, "index"] = 0.0
            last = max(int(self(term.parts[1])), 1)
            point.atoms[atom] = float(1 + (order * (point.seed % 3 < 2) + point.seed + 1) % last)
        return point.atoms[atom]

    def _const(self, term: Tree) -> float:
        if term.text == r"\infty":
            return math.inf if "exact limits" in self.point.conventions else 2.3
        return math.pi if term.text == r"\pi" else math.e

    def _entry(self, term: Tree) -> Value:
        base, *place = map(self, term.parts)
        if isinstance(base, float):
            return base
        if term.shape == SCALAR and term.parts[0].kind == "var" and min(place) == 0:
            return self.point.value((term.parts[0].text, *place))  # some count from 0
        if term.shape != SCALAR:
            return base[[self._position(base.T[:1], (*place,))[1]]].T
        return float(base[self._position(base, (*place,))])

    def _array(self, term: Tree) -> Value:
        body, first, *second = term.parts
        rows = range(1, self._dimensions(term)[0] + 1)
        if not second:
            return np.array([_flat([self.binding(first.text, float(i))(body)]) for i in rows])
        return self._filled(
            term,
            lambda i, j: self.binding(first.text, float(i)).binding(second[0].text, float(j))(body),
        )

    def _matmul(self, term: Tree) -> Value:
        left, right = (np.atleast_2d(self(part)) for part in term.parts)
        result = left @ right
        is_noise = largest(result) < self.noise * largest(left) * largest(right)
        return _plain(result * (not is_noise)) if term.shape == SCALAR else result * (not is_noise)

    def _inv(self, term: Tree) -> Value:
        matrix = self(term.parts[0])
        inverse = np.linalg.inv(matrix)
        if largest(inverse) * largest(matrix) > 1e5:
            raise ZeroDivisionError
        return inverse

    def _det(self, term: Tree) -> float:
        return float(np.linalg.det(self(term.parts[0])))

    def _norm(self, term: Tree) -> float:
        value = np.atleast_2d(self(term.parts[0]))
        if term.text == "1":
            return float(np.abs(value).sum())
        return float(np.linalg.norm(value, 2 if term.text == "spectral" else None))

    def _cases(self, term: Tree) -> Value:
        for value, condition in zip(term.parts[::2], term.parts[1::2], strict=True):
            if np.all(self(condition)):
                return self(value)
        raise ValueError

    def _big(self, term: Tree) -> Value:
        index, body, *where = term.parts
        first, last = map(self, index.parts)
        if not isinstance(first + last, float):
            raise ValueError
        if index.parts[1].kind == "const":
            last = first + (120 if last == math.inf else 3)
        elif last - first > _MOST_TERMS:
            raise TooLong(f"a sum has more than {_MOST_TERMS} terms")
        frames = [self.binding(index.text, first + n) for n in range(int(last - first + 1.000001))]
        values = [frame(body) for frame in frames if all(np.all(frame(one)) for one in where)]
        if term.text == "sum":
            return self.total(values)
        if term.text == "prod":
            return reduce(
                operator.matmul if "1" not in term.shape else operator.mul, values or [1.0]
            )
        return reduce(np.maximum if term.text == "max" else np.minimum, values or [math.nan]) * 1.0

    def _int(self, term: Tree) -> Value:
        variable, body, *ends = term.parts
        is_exact = "exact limits" in self.point.conventions
        is_whole = all(end.has("const") and not end.has("var") for end in ends) and not is_exact
        low, high = (0.2, 0.8) if is_whole or not ends else map(self, ends)
        if is_whole and ends and self(ends[0]) > self(ends[1]):
            low, high = high, low
        if not isinstance(low + high, float):
            raise ValueError
        if is_exact and (body.has("int") or not ends or variable.shape != SCALAR):
            raise ValueError
        values = []
        for at, weight in _TANH_SINH if is_exact else _GAUSS:
            if math.isinf(low) and math.isinf(high):
                x, weight = math.log(at / (1 - at)), weight / at / (1 - at)
            elif math.isinf(low) or math.isinf(high):
                far = -3 * math.log(at)
                x, weight = high - far if math.isinf(low) else low + far, 3 * weight / at
            else:
                x, weight = low + at * (high - low), weight * (high - low)
            if variable.shape != SCALAR:
                x = self._array_of(variable, ("∫", at))
            values.append(weight * self.binding(variable.text, x)(body))
        return self.total(values)

    def _mean(self, term: Tree) -> Value:
        body, *given = term.parts
        fixed = {one.text for part in given for one in part.walk()}
        names, law = sorted(self.point.random - fixed), (*sorted(fixed),)
        drawn = [
            n for n in names if "independent" in self.point.variables.get(n, Declaration()).traits
        ]
        vector = next((one for one in body.walk() if one.text in drawn and is_vector(one)), None)
        if vector and not given:  # each entry has one of two values, whatever the others have
            count = self._dimensions(vector)[0]
            values = [self.point.value((vector.text, "draw", n)) for n in (0, 1)]
            return self.total(
                [
                    math.prod((0.4, 0.6)[n] for n in picks)
                    * self.binding(vector.text, np.array([[values[n]] for n in picks]))(body)
                    for picks in itertools.product((0, 1), repeat=count)
                ]
            )
        law += (term.text,) * ("several laws" in self.point.conventions)
        return self.total([w * self.salted(names, (w, law))(body) for w in _WEIGHTS])

    def course(self, body: Tree, over: Iterable[str]) -> list[Value]:
        """The values of a term as the variables with these letters vary, and no others."""
        names = [f"~{one}" for one in over]
        return [self.salted(names, n)(body) for n in (1, 2, 3, 4)]

    def _extreme(self, term: Tree) -> float:
        kind, *over = term.text.split()
        values = self.course(term.parts[0], over)
        if kind in ("max", "min"):
            return max(values) if kind == "max" else min(values)
        return (values[0] - values[1]) / abs(values[2] - values[3]) * (1 if "max" in kind else -1)

    def _lim(self, term: Tree) -> Value:
        variable, goal, body = term.parts
        if "exact limits" in self.point.conventions:
            raise ValueError
        return self.binding(variable.text, self(goal) + 0.37)(body)

    def _at(self, term: Tree) -> Value:
        body, variable, value = term.parts
        return self.binding(variable.text, self(value))(body)

    def _target(self, by: Tree) -> Atom:
        if by.kind == "entry":
            return (*self._target(by.parts[0]), *map(self, by.parts[1:]))
        if by.kind == "array":
            return (f"={by.parts[0].text}",)
        if by.kind in ("unknown", "chance"):
            return (by.text,)
        if by.kind not in ("var", "named"):
            raise Unreadable("it differentiates by something that is no variable")
        is_named = by.kind == "named"
        return ("=" * is_named + by.text, *_flat(map(self, by.parts[is_named:])))

    def _deriv(self, term: Tree) -> Value:
        body, by = term.parts
        target = self._target(by)

        def slope(*place: int) -> Value:
            atom = (*target, *map(float, place))
            ends = [(*self.nudges, (atom, step)) for step in (_STEP, -_STEP)]
            up, down = (self.within(nudges, nudges=nudges)(body) for nudges in ends)
            return (up - down) / (2 * _STEP) * (largest(up - down) > 1e-13 * largest(up))

        if by.shape == SCALAR:
            return slope()
        if "1" not in by.shape:
            return self._filled(by, slope)
        slopes = [_flat([slope(n + 1)]) for n in range(math.prod(self._dimensions(by)))]
        return np.array(slopes).T.reshape(self._dimensions(term))

    def _smooth(self, label: object, arguments: Iterable[float], *, is_set: bool = False) -> float:
        """A function between 0 and 1 that has no property at all."""
        seed = self.point.seed
        total = 6 * uniform(seed, label)
        for n, x in enumerate(arguments):
            total += math.sin(
                (0.7 + uniform(seed, label, n * (not is_set))) * x + n * (not is_set) + 1
            )
        return 0.5 + 0.35 * math.sin(total)

    def _unknown(self, term: Tree) -> Value:
        label = (term.text, *self._salt(term.text))
        values = list(map(self, term.parts))
        if term.text[0] == ".":
            value = _each(lambda *xs: self._smooth(label, xs), *values)
        elif term.shape == SCALAR:
            value = self._smooth(label, _flat(values))
        else:
            value = self._filled(term, lambda i, j: self._smooth((label, i, j), _flat(values)))
        return self._nudged(value, (term.text,)) if self.nudges or self.drivers else value

    def _chance(self, term: Tree) -> float:
        """p(a | b) is p(a, b) / p(b), so the product rule and Bayes' rule hold."""
        count, label = term.text.split(" ", 1)
        values = list(map(self, term.parts))
        joint = self._smooth(label, _flat(values), is_set=True)
        given = _flat(values[int(count) :])
        value = joint / (self._smooth(label, given, is_set=True) if given else 1.0)
        return self._nudged(value, (term.text,)) if self.nudges else value


def _of_parts(function: Callable[..., Value]) -> Callable[[Frame, Tree], Value]:
    return lambda frame, term: function(*map(frame, term.parts))


_OWN = "var named idx const entry array matmul inv det norm cases big int mean extreme lim at"
_OWN += " deriv unknown chance"
_METHODS: dict[str, Callable[[Frame, Tree], Value]] = {
    kind: getattr(Frame, f"_{kind}") for kind in _OWN.split()
} | {
    "num": lambda _, term: float(term.text),
    "add": lambda frame, term: frame.total(list(map(frame, term.parts))),
    "mul": lambda frame, term: math.prod(map(frame, term.parts)),
    "fn": lambda frame, term: _each(_FUNCTIONS[term.text], *map(frame, term.parts)),
    "rel": lambda frame, term: _each(_RELATIONS[term.text], *map(frame, term.parts)),
    "eye": lambda frame, term: np.eye(frame._dimensions(term)[0]),
    "ones": lambda frame, term: np.ones(frame._dimensions(term)),
    "table": lambda frame, term: np.block([list(map(frame, row.parts)) for row in term.parts]),
    "neg": _of_parts(operator.neg),
    "div": _of_parts(operator.truediv),
    "pow": _of_parts(lambda base, power: _each(math.pow, base, power)),
    "all": _of_parts(lambda *truths: math.prod(truths)),
    "any": _of_parts(lambda *truths: _each(lambda *some: any(some), *truths)),
    "T": _of_parts(np.transpose),
    "tr": _of_parts(lambda matrix: float(np.trace(matrix))),
    "diag": _of_parts(lambda m: np.diagflat(m) if 1 in m.shape else np.diag(m)[:, None]),
}
