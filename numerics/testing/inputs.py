"""The points at which a function is tried: ordinary ones, extreme ones, and simpler ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice

import numpy as np

from derivations.engine.evaluator import styles
from derivations.engine.evaluator.arithmetic import OutOfRangeError, arithmetic
from derivations.engine.evaluator.comparison import agrees
from derivations.engine.evaluator.constraints import feasible_point
from derivations.engine.evaluator.sampling import Sampler, Style, variables_of
from derivations.engine.limits import LimitError
from derivations.engine.notation import terms as t
from derivations.engine.notation.claims import split_assumptions
from derivations.engine.notation.domains import Domain
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free_indices
from numerics.testing.reference import Point, Reference, evaluation, is_continuous, is_size
from numerics.testing.target import Target

Move = Callable[[np.ndarray, Domain], np.ndarray]

# Sizes differ from one another, so that a transpose or a wrong axis cannot hide.
_SIZES = [(3, 2, 4), (2, 4, 3), (4, 3, 2), (5, 2, 3), (3, 4, 5), (2, 3, 4)]
_ZERO, _ONE, _SPREAD = Fraction(0), Fraction(1), Fraction(2)
_SPECIAL = [
    *(Style(sizes, _SPREAD) for sizes in [(3,), (1, 2, 3), (3, 1, 2), (2, 3, 1), (9, 5, 3)]),
    # Ties, zeros, and the ends of the domains.
    *(Style(sizes, _ZERO) for sizes in _SIZES[:2]),
    *(Style(_SIZES[0], _SPREAD, (favourite,)) for favourite in (_ZERO, _ONE)),
]
_ROUND = [Fraction(value) for value in (0, 1, 2, 0.5, 3, 10, 20, 40, 100, 200, 800, 2000)]
_ROUND += [Fraction(1, 10**digits) for digits in (1, 3, 6, 9, 12)]
_MOST_DRAWS = 60


class Inputs:
    """Seeded points in the declared domains, whose entries are exact in `precision`."""

    def __init__(self, target: Target, precision: np.dtype, seed: int) -> None:
        self.target, self.precision, self.seed = target, precision, seed
        self.symbols = target.symbols
        self.guards, self.facts = split_assumptions(target.facts)
        self.constrained = variables_of(*self.facts)
        limits = np.finfo(precision)
        #: Just past where exp overflows: 800 in float64, and 100 in float32.
        self.far = Fraction(round(1.127 * math.log(limits.max)))
        self.tiny = Fraction(1, 10 ** round(-0.75 * math.log10(limits.eps)))

    def ordinary(self) -> Iterator[Point]:
        """Values of about 1. Later ones are positive or small, in case the formula needs that."""
        for number, sizes in enumerate(islice(cycle(_SIZES), _MOST_DRAWS)):
            point = self._drawn(Style(sizes, _SPREAD), number)
            if point is not None and number >= 2 * len(_SIZES):
                shrunk = Fraction(1, 4 ** (number % 2))
                point = self._moved(point, self.symbols, lambda x, _, by=shrunk: abs(x) * by)  # type: ignore[misc]
            if point is not None:
                yield point

    def special(self) -> Iterator[Point]:
        """Sizes of 1, ties and zeros; and both sides of each number at which a branch may end."""
        wanted, terms = list(_SPECIAL), [result.term for result in self.target.results]
        if any(map(_is_branching, walk(*terms))):
            claims = [t.Relation("=", term, term) for term in terms]
            near = (style for claim in claims for style in styles.special(claim, ()))
            wanted += dict.fromkeys(style for style in near if style.sizes == (2,))
        drawn = (self._drawn(style, number) for number, style in enumerate(wanted))
        return (point for point in drawn if point is not None)

    def tails(self, starts: list[Point]) -> Iterator[Point]:
        """One argument at a time is taken far out, or close to zero or to its domain's end."""
        far, tiny = self.far, self.tiny
        moves = [_scaled(6), _scaled(40), _scaled(far), _shifted(far), _shifted(-far)]
        moves += [_scaled(Fraction(1, 1000)), _scaled(tiny), _near_upper_end(tiny)]
        movable = [s for s in self.symbols if isinstance(s, t.Variable) and not is_size(s)]
        plans = [(move, [symbol]) for move in moves for symbol in movable]
        plans += [(move, movable) for move in (_scaled(6), _scaled(Fraction(1, 30)))]
        for number, (move, symbols) in enumerate(plans * 2):
            start = starts[(number + number // len(plans)) % len(starts)]
            point = self._moved(start, symbols, move)
            if point is not None and any((point[s] != start[s]).any() for s in symbols):
                yield point

    def smaller(self, point: Point) -> Iterator[Point]:
        """The point with one size cut down, keeping the first entries or the last."""
        for size in filter(is_size, self.symbols):
            for length in range(1, int(point[size][0, 0])):
                for keeps_last in False, True:
                    with suppress(OutOfRangeError):
                        cut = self._cut({**point, size: _scalar(length)}, keeps_last)
                        if (checked := self._checked(cut, point)) is not None:
                            yield checked

    def rounder(self, point: Point, symbol: t.Variable, place: tuple[int, ...]) -> Iterator[Point]:
        """The point with a rounder number in one place, the roundest first."""
        old = point[symbol][place]
        near = [Fraction(f"{float(old):.{digits}g}") for digits in (1, 2, 4)]
        signed = [value * sign for value in _ROUND for sign in (1, -1)[: 1 + (old < 0)]]
        ends = [1 - value for value in _ROUND[-4:]] if symbol.domain.upper == 1 else []
        for value in dict.fromkeys(signed + ends + near):
            if self._rounded(value) == old:
                return
            if abs(value) <= max(3, 2 * abs(old)) and not 0 < abs(value) < min(
                abs(old) / 1000, 0.1
            ):
                changed = point[symbol].copy()
                changed[place] = value
                if symbol.structure != "general":
                    changed[(*place[:-2], place[-1], place[-2])] = value
                if (checked := self._checked({**point, symbol: changed}, point)) is not None:
                    yield checked

    def _drawn(self, style: Style, number: int) -> Point | None:
        seed = 1000 * self.seed + number
        sampler = Sampler(style, seed)
        start = feasible_point(tuple(self.facts), style, seed)
        if start is None:
            return None
        with suppress(OutOfRangeError, LimitError):
            variables = [symbol for symbol in self.symbols if isinstance(symbol, t.Variable)]
            point: dict = sampler.extended(start, variables)
            indices = [symbol for symbol in self.symbols if isinstance(symbol, t.Index)]
            if places := list(evaluation(point, arithmetic(0, 1)).each(*indices)):
                chosen = sampler.generator.choice(places).indices
                return self._checked(point | {i: _scalar(chosen[i]) for i in indices}, point)
        return None

    def _moved(self, point: Point, symbols: list, move: Move) -> Point | None:
        changed = dict(point)
        for symbol in symbols:
            if isinstance(symbol, t.Variable) and not is_size(symbol):
                value = move(point[symbol], symbol.domain)
                if _is_declared(symbol, value, point):
                    changed[symbol] = value
        return self._checked(changed, point)

    def _cut(self, point: Point, keeps_last: bool) -> Point:
        at, cut = evaluation(point, arithmetic(0, 1)), {}
        for symbol in self.symbols:
            shape = at.dimensions(symbol.shape)
            if isinstance(symbol, t.Family):
                shape = (at.whole(symbol.count), *shape)  # type: ignore[assignment]
            value = point[symbol][tuple(slice(-k, None) if keeps_last else slice(k) for k in shape)]
            if value.shape != shape:
                raise OutOfRangeError("a size has grown")
            if isinstance(symbol, t.Index):
                value = np.minimum(value, _scalar(at.whole(symbol.last)))
            elif symbol.domain.classes is not None:
                value = np.minimum(value, _scalar(at.whole(symbol.domain.classes)))
            cut[symbol] = value
        return cut

    def _checked(self, draft: Point, valid: Point) -> Point | None:
        """The draft, rounded and with its derived arguments, if it is all as declared."""
        round_all: Callable[[np.ndarray], np.ndarray] = np.frompyfunc(self._rounded, 1, 1)
        point = {s: round_all(draft[s]) if is_continuous(s) else draft[s] for s in self.symbols}
        if not all(_is_declared(symbol, value, point) for symbol, value in point.items()):
            return None
        is_changed = any(not np.array_equal(draft[s], valid[s]) for s in self.constrained)
        guards = [guard for guard in self.guards if set(free_indices(guard)) <= set(point)]
        if not all(_holds(fact, point) for fact in guards + self.facts * is_changed):
            return None
        for variable, source in self.target.sources.items():
            reference = Reference(source)
            value = reference.value(point, reference.quick_arithmetic())
            if value is None or abs(value).max() > np.finfo(self.precision).max:
                return None
            shape = evaluation(point, arithmetic(0, 1)).dimensions(source.shape)
            point[variable] = round_all(value.reshape(shape))
        return point

    def _rounded(self, value: Fraction) -> Fraction:
        return Fraction(float(self.precision.type(float(value))))


def _is_branching(node: Node) -> bool:
    is_extreme = isinstance(node, t.Apply) and node.name in ("max", "min")
    return is_extreme or isinstance(node, t.Relation)


def _scalar(value: int) -> np.ndarray:
    return np.array([[Fraction(value)]])


def _scaled(factor: Fraction | int) -> Move:
    def move(value: np.ndarray, domain: Domain) -> np.ndarray:
        ends = [end for end in (domain.lower, domain.upper) if end is not None]
        origin = ends[0] if ends and _ZERO not in domain else _ZERO
        return origin + (value - origin) * factor

    return move


def _shifted(distance: Fraction) -> Move:
    return lambda value, _: value + distance


def _near_upper_end(share: Fraction) -> Move:
    return lambda value, d: value if d.upper is None else d.upper - (d.upper - value) * share


def _is_declared(symbol: t.Variable | t.Index, value: np.ndarray, point: Point) -> bool:
    if isinstance(symbol, t.Index):
        return True
    if not all(entry in symbol.domain for entry in value.flat):
        return False
    if symbol.domain.classes is not None:
        return value.max() <= evaluation(point, arithmetic(0, 1)).whole(symbol.domain.classes)
    if symbol.structure in ("semidefinite", "definite"):
        eigenvalues = np.linalg.eigvalsh(value.astype(float))
        return eigenvalues.min() > 1e-5 * eigenvalues.max()
    return True


def _holds(fact: t.Relation, point: Point) -> bool:
    at = evaluation(point, Reference(fact).quick_arithmetic())
    with suppress(OutOfRangeError):
        loose = [index for index in free_indices(fact) if index not in point]
        return all(agrees(fact, place) for place in at.each(*loose))
    return False
