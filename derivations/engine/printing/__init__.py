"""Formulas as a textbook prints them: in the author's order, with names kept as names."""

from typing import Any

from derivations.engine.notation.measures import Law
from derivations.engine.notation.operations import spelled
from derivations.engine.notation.terms import Term
from derivations.engine.printing.binding import unambiguous
from derivations.engine.printing.context import context
from derivations.engine.printing.latex_printer import LatexPrinter
from derivations.engine.printing.text_printer import TextPrinter

__all__ = ["LATEX", "TEXT", "context", "latex", "latex_terms", "text", "unambiguous"]

TEXT, LATEX = TextPrinter(), LatexPrinter()


def text(term: Term) -> str:
    """The term in Unicode, on one line.

    Here and in LaTeX, a bound letter that is also free in the same formula or chain is printed as
    another letter.

    Examples
    --------
    >>> from derivations.engine import text, vector
    >>> text(vector("beta", 3).T @ vector("x", 3))
    'βᵀ x'
    """
    return TEXT.show(term)


def latex(term: Term) -> str:
    r"""The term in LaTeX, without delimiters.

    Examples
    --------
    >>> from derivations.engine import latex, vector
    >>> print(latex(vector("beta", 3).T @ vector("x", 3)))
    \beta^{\top} x
    """
    return LATEX.show(term)


@spelled.register(Term)
@spelled.register(Law)
def _spelled(term: Any, language: str) -> str:
    return latex(term) if language == "latex" else text(term)


def latex_terms(term: Term) -> list[str]:
    """The LaTeX of each top-level term, with its sign, so that a page can wrap between them."""
    return LATEX.summands(term)
