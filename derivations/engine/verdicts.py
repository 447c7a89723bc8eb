"""What checking a claim can conclude."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any

from derivations.verdicts import Counterexample, Verdict

__all__ = ["Counterexample", "Outcome", "Verdict"]


@dataclass(frozen=True)
class Outcome:
    """What checking a claim found. Jupyter shows its verdict and its counterexample.

    Attributes
    ----------
    verdict
        The `Verdict`.
    detail
        In words: how it was proved, or what was lacking.
    counterexample
        The `values` at which a refuted claim fails, and its `left` and `right` sides there, all as
        text. It is `None` if the refutation is an error of shape or of indices.

    Examples
    --------
    >>> from derivations.engine import Eq, Outcome, check_claim, scalar
    >>> x = scalar("x")
    >>> outcome = check_claim(Eq((x + 1) ** 2, x**2 + 1))
    >>> isinstance(outcome, Outcome), outcome.counterexample.values
    (True, {'x': '-1'})
    """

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
