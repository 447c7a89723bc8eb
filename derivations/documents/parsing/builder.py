"""Builds the syntax tree: one method for each rule of the grammar."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import lark

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import ellipses, leibniz
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.scripts import with_scripts

_MINUS_ONE = s.bracketed(s.Sum((("-", s.Number("1")),)))
_OTHERWISE = re.compile(r"(?i)otherwise|else|o\.?w\.?|其他|其它|否则|それ以外|その他")
_IF = re.compile(r"(?i)\\text\{(if|for|when|当|若|如果|时|のとき|の場合)[ ,:]*\}")


@lark.v_args(inline=True)
class Builder(lark.Transformer[lark.Token, s.Syntax]):
    def items(self, *parts: Any) -> s.Syntax:
        return s.Group("", parts[::2], "", tuple(map(str, parts[1::2])))

    def chain(self, *parts: Any) -> s.Syntax:
        return s.Chain(parts[::2], tuple(map(str, parts[1::2])))

    def sum(self, *parts: Any) -> s.Syntax:
        terms: list[tuple[str, s.Syntax]] = []
        sign = "+"
        for part in parts:
            if isinstance(part, lark.Token):
                sign = {"++": "+", "--": "+", "+-": "-", "-+": "-"}.get(sign + part, str(part))
                continue
            waiting = s.factors_of(terms[-1][1]) if terms else ()
            if sign == "-" and waiting and _awaits_operand(waiting[-1]):  # \sum_i -x_i
                terms[-1] = terms[-1][0], s.product(*waiting, _MINUS_ONE, *s.factors_of(part))
            else:
                terms.append((sign, part))
            sign = "+"
        return s.summed(*ellipses.in_sum(terms))

    def product(self, *parts: Any) -> s.Syntax:
        factors: list[s.Syntax] = []
        for before, part in zip((None, *parts), parts, strict=False):
            if isinstance(part, lark.Token):
                factors += [s.Times(str(part))] if part.type == "TIMES" else []
            elif isinstance(before, lark.Token) and before.type == "SIGN":
                factors.append(s.bracketed(s.Sum(((str(before), part),))))
            else:
                factors.append(part)
        return s.product(*ellipses.in_product(factors))

    def pretransposed(self, base: s.Syntax) -> s.Syntax:
        return s.Transposed(base)

    def scripted(self, base: s.Syntax, *scripts: tuple[str, Any]) -> s.Syntax:
        return with_scripts(base, scripts) if scripts else base

    def lower(self, script: s.Syntax) -> tuple[str, Any]:
        return "_", script

    def upper(self, script: s.Syntax) -> tuple[str, Any]:
        return "^", script

    def prime(self) -> tuple[str, Any]:
        return "'", None

    def bang(self) -> tuple[str, Any]:
        return "!", None

    def evaluated(self, point: s.Syntax) -> s.Syntax:
        return s.Evaluated(point)

    def number(self, token: str) -> s.Syntax:
        return s.Number(str(token))

    def name(self, token: str) -> s.Syntax:
        return s.Symbol(str(token))

    def operator(self, token: str) -> s.Syntax:
        return s.Operator(str(token))

    def prose(self, token: str) -> s.Syntax:
        return s.Prose(str(token))

    def dots(self) -> s.Syntax:
        return s.Dots()

    def group(self, opening: str, inside: s.Syntax, closing: str) -> s.Syntax:
        if not isinstance(inside, s.Group) or inside.opening:
            inside = s.Group("", (inside,), "")
        return replace(inside, opening=str(opening), closing=str(closing))

    def fraction(self, above: s.Syntax, below: s.Syntax) -> s.Syntax:
        return s.Fraction(above, below)

    def binomial(self, total: s.Syntax, chosen: s.Syntax) -> s.Syntax:
        rest = s.Sum((("+", total), ("-", s.bracketed(chosen))))
        above, *below = (s.Factorial(s.bracketed(part)) for part in (total, chosen, rest))
        return s.Fraction(above, s.product(*below))

    def root(self, degree: s.Syntax, base: s.Syntax) -> s.Syntax:
        return s.Root(degree, base)

    def matrix(self, rows: tuple[tuple[s.Syntax, ...], ...]) -> s.Syntax:
        return ellipses.in_matrix(tuple(sum(map(s.items_of, row), ()) for row in rows))

    def determinant(self, rows: tuple[tuple[s.Syntax, ...], ...]) -> s.Syntax:
        return s.bracketed(s.product(s.Operator(r"\det"), self.matrix(rows)))

    def cases(self, rows: tuple[tuple[s.Syntax, ...], ...]) -> s.Syntax:
        return s.Cases(tuple(_case(sum(map(s.items_of, row), ())) for row in rows))

    def rows(self, *rows: tuple[s.Syntax, ...]) -> Any:
        return rows

    def row(self, *cells: s.Syntax) -> Any:
        return cells


def _awaits_operand(factor: s.Syntax) -> bool:
    return isinstance(factor, s.Operator) or leibniz.is_differential(factor)


def _case(cells: tuple[s.Syntax, ...]) -> tuple[s.Syntax, s.Syntax | None]:
    value, *conditions = (cell for cell in cells if not _IF.fullmatch(str(cell)) or len(cells) < 2)
    if not conditions:
        raise UnreadableError("a case has no condition, or no & before it")
    if _OTHERWISE.search(str(conditions[0])):
        return value, None
    parts = tuple(map(_without_if, conditions))
    return value, s.Group("", parts, "", (",",) * (len(parts) - 1))


def _without_if(syntax: s.Syntax) -> s.Syntax:
    if isinstance(syntax, s.Product):
        kept = [factor for factor in syntax.factors if not _IF.fullmatch(str(factor))]
        return s.product(*map(_without_if, kept or syntax.factors))
    return syntax.map_children(_without_if)
