"""The slips that are made in turning a formula into code, each as an edit of the formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from derivations.engine import DerivativeError, Sum, diag, log, ones, pi, sqrt
from derivations.engine.calculus.chain import without_derivatives
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free, substitute
from derivations.engine.notation.shapes import ShapeError, UnsupportedError, check_shapes
from numerics.testing.reference import Reference, is_continuous, is_size
from numerics.testing.trials import Trial

Edit = tuple[str, t.Term]
_OPPOSITES = {"max": "min", "min": "max", "sin": "cos", "cos": "sin"}
_REVERSED: dict[str, Any] = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "=": "≠", "≠": "="}


def edits(reference: Reference, samples: Sequence[Trial]) -> Iterator[tuple[str, Reference]]:
    """Each edit in words, with the edited formula. The simplest to say come first."""
    if len(reference.indices) == 2:
        yield "the result is transposed", replace(reference, indices=reference.indices[::-1])
    for words, edited in _edits(reference.term, samples):
        with suppress(ShapeError, UnsupportedError):
            check_shapes(edited)
            if set(free(edited)) <= {*samples[0].point, *reference.indices}:
                yield words, replace(reference, term=edited)


def _edits(term: t.Term, samples: Sequence[Trial]) -> Iterator[Edit]:
    sizes = [symbol for symbol in samples[0].point if is_size(symbol)]
    yield from _of_the_whole(term, sizes, samples[0])
    forms = [term]
    if any(isinstance(node, t.Derivative) for node in walk(term)):
        with suppress(DerivativeError):
            forms.insert(0, without_derivatives(term))
    for form in forms:
        # The outermost parts come first. Sizes are not a part of what is computed.
        nodes = [node for node in reversed(walk(form)) if isinstance(node, t.Term)]
        for node in nodes:
            for words, changed in _of_a_part(node, sizes):
                yield words, _replaced(form, node, changed)
        inputs = [symbol for symbol in free(form) if is_continuous(symbol)]
        for a, b in combinations(inputs, 2):
            if a.shape == b.shape:
                yield f"{a} and {b} are swapped", substitute(form, {a: b, b: a})


def _of_the_whole(term: t.Term, sizes: Sequence[t.Term], sample: Trial) -> Iterator[Edit]:
    yield "the sign is flipped", -term
    yield "the result is transposed", term.T
    if not term.is_scalar:
        rows, columns = term.shape
        total = ones(rows).T @ term @ ones(columns)
        yield "this is the sum of the formula's entries", total
        yield "this is the mean of the formula's entries", total / (rows * columns)
        if rows == columns:
            yield "this is only the diagonal", diag(term)
            yield "this is only the diagonal", diag(diag(term))
    if isinstance(term, t.Reduce):
        yield f"the {term.kind} over {term.index} is not taken", t.Array(term.body, (term.index,))

    scalars = [symbol for symbol in sample.point if is_continuous(symbol) and symbol.is_scalar]
    bases = [*sizes, *(a * b for a, b in combinations(sizes, 2)), *scalars]
    bases += [*map(sqrt, sizes), *(each**2 for each in [*sizes, *scalars]), log(2), log(10)]
    factors = [t.ONE, *bases, *(1 / base for base in bases)]
    factors += [ratio for n in sizes for ratio in (n / (n - 1), (n - 1) / n)]
    factors += [ratio for a, b in combinations(sizes, 2) for ratio in (a / b, b / a)]
    if sample.actual.size == sample.expected.size:
        actual, expected = sample.actual.ravel().astype(float), sample.expected.ravel()
        largest = abs(expected).argmax()
        if expected[largest]:
            for factor in _fitted(actual[largest] / expected[largest], factors, sample):
                yield f"this is the formula times {_tight(factor)}", factor * term
        offsets = [t.ONE, *sizes, log(2 * pi), *(size * log(2 * pi) for size in sizes)]
        for offset in _fitted(actual[0] - expected[0], offsets, sample):
            words = (
                f"minus {offset.operand}" if isinstance(offset, t.Negation) else f"plus {offset}"
            )
            yield f"this is the formula {words}", term + offset
    yield "this is the square of the formula", term**2
    yield "this is the square root of the formula", sqrt(term)


def _fitted(value: float, shapes: Sequence[t.Term], sample: Trial) -> Iterator[t.Term]:
    """Each of `shapes` times a simple fraction, wherever that gives `value` at the sample."""
    numbers = Reference(t.ONE).quick_arithmetic()
    for shape in shapes:
        size = Reference(shape).value(sample.point, numbers)
        if size and np.isfinite(ratio := value / float(size)):
            near = Fraction(abs(ratio)).limit_denominator(100)
            if near and abs(near - abs(ratio)) < 1e-3 * near:
                above, below = (
                    (shape.numerator, shape.denominator)
                    if isinstance(shape, t.Quotient)
                    else (shape, t.ONE)
                )
                above, below = _times(near.numerator, above), _times(near.denominator, below)
                fitted = above if below == t.ONE else above / below
                yield fitted if ratio > 0 else -fitted


def _times(number: int, term: t.Term) -> t.Term:
    return term if number == 1 else t.as_term(number) if term == t.ONE else number * term


def _tight(factor: t.Term) -> str:
    return str(factor).replace("½", "1/2")


def _of_a_part(node: t.Term, sizes: Sequence[t.Term]) -> Iterator[Edit]:
    match node:
        case t.Add(parts):
            for place, part in enumerate(parts):
                before, after = parts[:place], parts[place + 1 :]
                name = part.operand if isinstance(part, t.Negation) else part
                yield f"the term {name} is missing", t.Add((*before, 0 * part, *after))
                yield f"the term {name} has the wrong sign", t.Add((*before, -part, *after))
                for factor in t.as_term(2), t.ONE / 2, *sizes, *(1 / size for size in sizes):
                    scaled = t.Add((*before, factor * part, *after))
                    yield f"the term {name} is multiplied by {_tight(factor)}", scaled
            yield f"{node} has the wrong sign", -node
        case t.Multiply(parts):
            for place, part in enumerate(parts):
                rest = t.Multiply(parts[:place] + parts[place + 1 :] or (t.ONE,))
                yield f"the factor {part} is missing from {node}", rest
        case t.Negation(operand):
            yield f"the minus sign of {node} is missing", operand
        case t.Quotient(above, below):
            yield f"the division by {below} is missing from {node}", above
            yield f"{node} is upside down", below / above
            yield f"it multiplies by {below}, where it should divide", above * below
            yield f"it divides by {below - 1}, and not by {below}", above / (below - 1)
        case t.Power(base, _):
            yield f"it has {base} in place of {node}", base
        case t.Variable() if is_continuous(node):
            yield f"it has {node**2} in place of {node}", node**2
        case t.Transpose(operand):
            yield f"the transpose of {operand} is missing", operand
        case t.MatrixProduct(left, right):
            yield f"the product {node} is in the wrong order", right @ left
            yield f"the product {node} is taken entry by entry", left * right
            for part, other, changed in (
                (left, right, left.T @ right),
                (right, left, left @ right.T),
            ):
                yield f"{part} is transposed in {node}", changed
                yield f"the factor {part} is missing from {node}", other
        case t.Inverse(operand):
            yield f"{operand} is not inverted", operand
        case t.Norm(operand, order):
            yield f"it has {node**2} in place of {node}", node**2
            other = t.Norm(operand, 1 if order == 2 else 2)
            yield f"it has {other} in place of {node}", other
        case t.Apply(name, arguments):
            for argument in arguments:
                yield f"it has {argument} in place of {node}", argument
            if name in _OPPOSITES:
                yield f"it has {_OPPOSITES[name]} for {name}", t.Apply(_OPPOSITES[name], arguments)
            yield from _of_an_argument(node, arguments)
        case t.Call(_, arguments):
            yield from _of_an_argument(node, arguments)
        case t.Relation(kind, left, right):
            yield f"the condition {node} is reversed", t.Relation(_REVERSED[kind], left, right)
        case t.Reduce("sum", body, index, where):
            yield f"it takes the mean over {index}, and not the sum", node / index.last
            if where is not None:
                yield f"the sum over {index} ignores the condition {where}", Sum(body, index)
            for end, kept in ("first", index > index.first), ("last", index < index.last):
                yield f"the sum over {index} lacks its {end} term", replace(node, where=kept)


def _of_an_argument(node: Any, arguments: tuple[t.Term, ...]) -> Iterator[Edit]:
    if len(arguments) == 1:
        (old,) = arguments
        for new in old.operand if isinstance(old, t.Negation) else -old, 2 * old, old / 2:
            changed = replace(node, arguments=(new,))
            yield f"it has {changed} in place of {node}", changed


def _replaced(term: t.Term, old: t.Term, new: t.Term) -> t.Term:
    """Unlike `substitute`, this reaches the parts that mention a summation index."""

    @cache
    def visit(node: Node) -> Any:
        if node is old:
            return new
        return node if isinstance(node, t.Variable | t.Index) else node.map_children(visit)

    return visit(term)
