"""Functions that everyone in the field knows, for documents that do not define them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import statements
from derivations.documents.reading.glossary import Definition, Meaning
from derivations.documents.sources.tokens import tokenize

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_SIGMOID = r"(z) = \frac{1}{1 + e^{-z}}"
_NORMAL = r"(x, m, v) = \frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x - m)^2}{2 v})"
_MULTIVARIATE_NORMAL = (
    r"(x, m, V) = \frac{1}{\sqrt{\det(2 \pi V)}} \exp(-\frac{1}{2} (x - m)^\top V^{-1} (x - m))"
)
_BY_NAME = {
    **dict.fromkeys(["sigmoid", "sigm", "expit", "logistic"], _SIGMOID),
    "logit": r"(p) = \log \frac{p}{1 - p}",
    "relu": r"(z) = \max(0, z)",
    "softplus": r"(z) = \log(1 + e^z)",
    "softmax": r"(z) = \frac{\exp(z)}{\sum_k \exp(z_k)}",
    "logsumexp": r"(z) = \log \sum_k \exp(z_k)",
    "sech": r"(z) = \frac{1}{\cosh z}",
}


def standard_meaning(reader: Reader, head: s.Symbol, arguments: s.Group) -> Meaning | None:
    if head.marks:
        return None
    if head.name == r"\sigma" and "sigmoid" in reader.glossary.topics:
        reader.doubt("σ is not defined, and is taken to be the sigmoid", firm=False)
        return _parsed(head.name, _SIGMOID)
    if head.name in (r"\mathcal{N}", "N") and len(arguments.items) == 3:
        is_scalar = reader.read(arguments.items[0]).is_scalar
        reader.doubt(f"{head} is taken to be the normal density, with a variance last", firm=False)
        return _parsed(head.name, _NORMAL if is_scalar else _MULTIVARIATE_NORMAL)
    latex = _BY_NAME.get(names.word_in(head.name).lower())
    return _parsed(head.name, latex) if latex and names.is_word(head.name) else None


@cache
def _parsed(name: str, latex: str) -> Meaning:
    parameters, body = (side.syntax for side in statements(tokenize(latex))[0].sides)
    assert isinstance(parameters, s.Group)
    return Meaning(
        name, (), None, Definition(s.Symbol(name), (), parameters, body, is_standard=True)
    )
