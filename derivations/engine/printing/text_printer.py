"""Formulas in Unicode, for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.notation import terms as t
from derivations.engine.printing.names import in_unicode, lowered, raised, split_name
from derivations.engine.printing.printer import Binding, Printed, Printer

_REDUCTIONS = {"sum": "Σ", "product": "Π", "max": "max", "min": "min"}


class TextPrinter(Printer):
    forms = {kind: kind for kind in "=≠<≤>≥⇒⇔"} | {
        "minus": "−",
        "times": " ",
        "dot": " · ",
        "odot": " ⊙ ",
        "and": " and ",
        "or": " or ",
        "nabla": "∇",
        "partial": "∂",
        "Transpose": "{}ᵀ",
        "Inverse": "{}⁻¹",
        "inverse transpose": "{}⁻ᵀ",
        "entrywise": "⊙",
        "zeros": "𝟎",
        "Identity": "I",
        "Ones": "𝟏",
        "norm": "‖{}‖",
        "indicator": "[{}]",
        "array": "[{}]",
        "at": "({} at {} = {})",
        "for all": "{} for all {}",
        "in": "{} ∈ {}",
        "set": "{{{}}}",
        "reals": "ℝ",
        "naturals": "ℕ",
        "integers": "ℤ",
        "dots": "…",
        "by": "{}×{}",
        "definite": "{} ≻ 0",
        "semidefinite": "{} ⪰ 0",
        "maps": "{}: {} → {}",
        "defines": "{} := {}",
        "infinity": "∞",
        "limits": "_({}…{})",
        "integral": "∫{} {} d{}",
        "series": "Σ_({}={}…∞) {}",
        "E": "E",
        "Normal": "N",
        "operator": "{}",
        "log": "log {}",
        "given": "{} | {}",
        "versus": "{} ‖ {}",
        "drawn": "{} ∼ {} independently",
        "random": "{} random",
        "density": "{} a positive density",
    }

    def name(self, name: str, subscripts: Sequence[str] = ()) -> Printed:
        stem, below, above = map(in_unicode, split_name(name))
        text = self.subscript(stem + raised(above), [below] * bool(below) + list(subscripts))
        return Printed(text, Binding.POWER if above else Binding.ATOM)

    def bracket(self, inside: str) -> str:
        return f"({inside})"

    def fraction(self, above: Printed, below: Printed) -> Printed:
        if (above.text, below.text) == ("1", "2"):
            return Printed("½", Binding.PRODUCT)
        text = f"{self.held(above, Binding.PRODUCT)}/{self.held(below, Binding.POWER)}"
        return Printed(text, Binding.OPEN)

    def power(self, base: str, exponent: Printed) -> str:
        return base + raised(exponent.text)

    def subscript(self, base: str, subscripts: Sequence[str]) -> str:
        joint = "" if all(len(part) == 1 for part in subscripts) else ","
        return base + lowered(joint.join(subscripts))

    def elementary(self, name: str, arguments: Sequence[Printed]) -> Printed:
        if name == "abs":
            return Printed(f"|{arguments[0].text}|")
        if name == "sqrt":
            return Printed("√" + self.held(arguments[0], Binding.ATOM), Binding.POWER)
        return Printed(f"{name}({', '.join(argument.text for argument in arguments)})")

    def reduction(self, term: t.Reduce) -> str:
        index = term.index
        under = self.show(index)
        if index.first != t.ONE:
            under += f"={self.show(index.first)}…{self.show(index.last)}"
        if term.where is not None:
            under += f": {self.show(term.where)}"
        return _REDUCTIONS[term.kind] + lowered(under)

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        listed = [f"{value} if {condition}" for value, condition in branches]
        return "{" + "; ".join([*listed, f"{otherwise} otherwise"]) + "}"
