"""Writes syntax back as LaTeX, for messages and as the key of a name."""

from __future__ import annotations

from collections.abc import Iterable

from derivations.documents.parsing import syntax as s


def spell(syntax: s.Syntax) -> str:
    match syntax:
        case s.Number(text) | s.Times(text) | s.Prose(text):
            return text
        case s.Symbol(name, tags, subscripts):
            above = f"^{{({_listed(tags)})}}" if tags else ""
            return name + above + (_script("_", _listed(subscripts)) if subscripts else "")
        case s.Operator(name, lower, upper, primes):
            scripts = [(mark, part) for mark, part in (("_", lower), ("^", upper)) if part]
            return name + "'" * primes + "".join(_script(mark, str(p)) for mark, p in scripts)
        case s.Product(factors):
            return " ".join(map(spell, factors)).replace(" (", "(")
        case s.Sum(terms):
            text = " ".join(f"{sign} {term}" for sign, term in terms)
            return "-" + text[2:] if text.startswith("- ") else text.removeprefix("+ ")
        case s.Chain(sides, relations):
            return _interleaved(sides, [f" {relation} " for relation in relations])
        case s.Group(opening, items, closing, separators):
            inside = _interleaved(items, [f"{mark} " for mark in separators])
            return (
                f"{opening} {inside} {closing}" if len(opening) > 2 else opening + inside + closing
            )
        case s.Fraction(above, below):
            return rf"\frac{{{above}}}{{{below}}}"
        case s.Root(degree, base):
            return rf"\sqrt[{degree}]{{{base}}}".replace("[2]", "", 1)
        case s.Matrix(rows) | s.Cases(rows):
            kind = "bmatrix" if isinstance(syntax, s.Matrix) else "cases"
            lines = (" & ".join(str(cell or r"\text{otherwise}") for cell in row) for row in rows)
            return rf"\begin{{{kind}}} " + r" \\ ".join(lines) + rf" \end{{{kind}}}"
        case s.Series(kind, body, index, first, last):
            start, end = (s.replaced(body, index, limit) for limit in (first, last))
            dots = {"sum": r" + \dots + ", "product": r" \cdots ", "row": r", \dots, "}
            return f"({start}" + dots.get(kind, r"; \dots; ") + f"{end})"
        case s.Call(head, arguments):
            return f"{head}{arguments}"
        case s.Power(base, exponent):
            return _base(base) + _script("^", str(exponent))
        case s.Transposed(base):
            return _base(base) + r"^\top"
        case s.Primed(base):
            return f"{base}'"
        case s.Factorial(base):
            return f"{base}!"
        case s.Entry(base, subscripts):
            return str(base) + _script("_", _listed(subscripts))
        case s.Evaluated(point):
            return rf"\big|_{{{point}}}"
    return r"\dots"


def _base(syntax: s.Syntax) -> str:
    match syntax:
        case s.Power() | s.Transposed() | s.Symbol(_, (_, *_)):
            return f"{{{syntax}}}"
    return str(syntax)


def _script(mark: str, text: str) -> str:
    return mark + (text if len(text) == 1 else f"{{{text}}}")


def _listed(parts: Iterable[s.Syntax]) -> str:
    return ",".join(map(spell, parts))


def _interleaved(parts: tuple[s.Syntax, ...], marks: list[str]) -> str:
    return "".join(mark + spell(part) for mark, part in zip(["", *marks], parts, strict=False))
