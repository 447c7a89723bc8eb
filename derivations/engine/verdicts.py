"""What checking a claim can conclude."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any

from derivations.verdicts import Counterexample, Verdict

__all__ = ["Counterexample", "Outcome", "Verdict"]


@dataclass(frozen=True)
class Outcome:
    """A verdict, and why. A refutation without a counterexample is a shape or index error."""

    verdict: Verdict
    detail: str = ""
    counterexample: Counterexample | None = None

    def __str__(self) -> str:
        grounds = "; ".join(str(part) for part in (self.detail, self.counterexample) if part)
        return f"{self.verdict}: {grounds}" if grounds else str(self.verdict)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython uses this inside a list too, such as a derivation's `outcomes`."""
        printer.text(str(self))

    def _repr_html_(self) -> str:
        mark = f"<strong>{_MARKS.get(self.verdict, '')}{self.verdict}</strong>"
        parts = [f"<p>{mark}{': ' * bool(self.detail)}{escape(self.detail)}</p>"]
        if found := self.counterexample:
            rows = [*found.values.items(), ("left side", found.left), ("right side", found.right)]
            cells = (f"<tr><th>{escape(a)}</th><td>{escape(b)}</td></tr>" for a, b in rows)
            parts.append(f"<table><caption>Counterexample</caption>{''.join(cells)}</table>")
        # The classes keep MathJax from reading a name's dollar signs as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


_MARKS = {Verdict.PROVED: "✓ ", Verdict.REFUTED: "✗ "}
