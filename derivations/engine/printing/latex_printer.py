"""Formulas in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivations.engine.notation import terms as t
from derivations.engine.printing.names import in_latex, split_name
from derivations.engine.printing.printer import Binding, Printed, Printer

_REDUCTIONS = {"sum": r"\sum", "product": r"\prod", "max": r"\max", "min": r"\min"}
_BUILT_IN = {"exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "max", "min", "det"}
_SPELLINGS = {"atan": r"\arctan", "gamma": r"\Gamma", "loggamma": r"\log \Gamma"}
_TALL = re.compile(r"\\(frac|sum|prod|int|begin|left)")


class LatexPrinter(Printer):
    forms = {kind: kind for kind in "=<>"} | {
        "≠": r"\ne",
        "≤": r"\le",
        "≥": r"\ge",
        "minus": "-",
        "times": " ",
        "dot": r" \cdot ",
        "odot": r" \odot ",
        "and": r" \land ",
        "or": r" \lor ",
        "nabla": r"\nabla",
        "partial": r"\partial ",
        "Transpose": r"{}^{{\top}}",
        "Inverse": "{}^{{-1}}",
        "inverse transpose": r"{}^{{-\top}}",
        "entrywise": r"\odot ",
        "zeros": r"\mathbf{0}",
        "Identity": "I",
        "Ones": r"\mathbf{1}",
        "norm": r"\lVert {} \rVert",
        "indicator": r"\mathbb{{1}}[{}]",
        "array": r"\left[{}\right]",
        "at": r"\left. {} \right|_{{{} = {}}}",
        "⇒": r"\implies",
        "⇔": r"\iff",
        "for all": r"{} \quad \forall {}",
        "in": r"{} \in {}",
        "set": r"\{{{}\}}",
        "reals": r"\mathbb{R}",
        "naturals": r"\mathbb{N}",
        "integers": r"\mathbb{Z}",
        "dots": r"\ldots",
        "by": r"{} \times {}",
        "definite": r"{} \succ 0",
        "semidefinite": r"{} \succeq 0",
        "maps": r"{}: {} \to {}",
        "defines": "{} := {}",
        "infinity": r"\infty",
        "limits": "_{{{}}}^{{{}}}",
        "integral": r"\int{} {} \, d{}",
        "series": r"\sum_{{{}={}}}^{{\infty}} {}",
        "E": r"\mathbb{E}",
        "Normal": r"\mathcal{N}",
        "operator": r"\operatorname{{{}}}",
        "log": r"\log {}",
        "given": r"{} \mid {}",
        "versus": r"{} \parallel {}",
        "drawn": r"{} \sim {} \text{{ independently}}",
        "random": r"{} \text{{ random}}",
        "density": r"{} \text{{ a positive density}}",
    }

    def name(self, name: str, subscripts: Sequence[str] = ()) -> Printed:
        stem, below, above = map(in_latex, split_name(name))
        text = self.subscript(stem, [below] * bool(below) + list(subscripts))
        if above:
            return Printed(f"{text}^{{{above}}}", Binding.POWER)
        return Printed(text, Binding.POWER if stem.endswith("'") else Binding.ATOM)

    def bracket(self, inside: str) -> str:
        return rf"\left({inside}\right)" if _TALL.search(inside) else f"({inside})"

    def square_bracket(self, inside: str) -> str:
        return rf"\left[{inside}\right]" if _TALL.search(inside) else f"[{inside}]"

    def function_name(self, name: str) -> str:
        # As an operator, a word is set apart from the factor before it.
        return re.sub(r"^\\mathrm(?=\{\w+\}$)", r"\\operatorname", super().function_name(name))

    def norm(self, inside: str) -> str:
        is_tall = _TALL.search(inside)
        return rf"\left\lVert {inside} \right\rVert" if is_tall else super().norm(inside)

    def fraction(self, above: Printed, below: Printed) -> Printed:
        # Half of something tall reads better as a factor than as one more storey.
        is_plain = below.text.isdigit() and not re.match(r"\\frac|\d", above.text)
        if is_plain and _TALL.search(above.text) and above.binding >= Binding.OPEN:
            binding = min(above.binding, Binding.PRODUCT)
            return Printed(rf"\frac{{1}}{{{below.text}}} {above.text}", binding)
        return Printed(rf"\frac{{{above.text}}}{{{below.text}}}", Binding.POWER)

    def power(self, base: str, exponent: Printed) -> str:
        return f"{base}^{{{exponent.text}}}"

    def subscript(self, base: str, subscripts: Sequence[str]) -> str:
        joint = "" if all(len(part) == 1 and part.isalpha() for part in subscripts) else ","
        return f"{base}_{{{joint.join(subscripts)}}}" if subscripts else base

    def elementary(self, name: str, arguments: Sequence[Printed]) -> Printed:
        inside = ", ".join(argument.text for argument in arguments)
        if name == "abs":
            return Printed(
                rf"\left\lvert {inside} \right\rvert"
                if _TALL.search(inside)
                else rf"\lvert {inside} \rvert"
            )
        if name == "sqrt":
            return Printed(rf"\sqrt{{{inside}}}", Binding.POWER)
        if name == "exp" and not _TALL.search(inside) and not re.search("Vert|top", inside):
            return Printed(f"e^{{{inside}}}", Binding.POWER)
        spelled = "\\" + name if name in _BUILT_IN else rf"\operatorname{{{name}}}"
        return Printed(_SPELLINGS.get(name, spelled) + self.bracket(inside), Binding.POWER)

    def reduction(self, term: t.Reduce) -> str:
        symbol, index = _REDUCTIONS[term.kind], self.show(term.index)
        if term.where is not None:
            is_about_index = isinstance(term.where, t.Relation) and term.where.left == term.index
            return f"{symbol}_{{{'' if is_about_index else index + ': '}{self.show(term.where)}}}"
        if term.kind in ("max", "min"):
            return f"{symbol}_{{{index}}}"
        return (
            f"{symbol}_{{{index}={self.show(term.index.first)}}}^{{{self.show(term.index.last)}}}"
        )

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        return _environment("bmatrix", rows)

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        rows = [(value, rf"\text{{if }} {condition}") for value, condition in branches]
        return _environment("cases", [*rows, (otherwise, r"\text{otherwise}")])


def _environment(name: str, rows: Sequence[Sequence[str]]) -> str:
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"
