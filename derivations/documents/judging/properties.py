"""Properties that only the prose gives, as in "let A be symmetric"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derivations.documents.judging.passages import Parsed
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import statements
from derivations.documents.reading.glossary import Declaration, Glossary
from derivations.documents.reading.relations import Link
from derivations.documents.sources.pieces import Formula
from derivations.documents.sources.tokens import tokenize
from derivations.engine.notation.domains import POSITIVE
from derivations.engine.notation.terms import Structure

_REACH = 80  # characters
_CLAUSE_END = re.compile(r"[.;:。；：，、]|\n\s*\n|(?:,|\band)\s+(?:let|an?|the)\b|(?:,|\band)\s*$")
_CLAUSE_START = re.compile(r"[.;:,。；：，、和と]|\n\s*\n|\b(?:and|of|with|to|on|by)\b")
_IS_A = re.compile(r"\s*(?:(?:is|be)(?:\s+(?:an?|the))?|[为是](?:一个)?|[はを])\s*")
_MATRIX = re.compile(r"\s*(?:(?:\w+\s+)?matrix|的?矩阵|の?行列)\s*")
_DENIED = re.compile(r"(?i)\bnot\b|\bnon-?s|asymm|skew|anti|[非不反]|ない|限らな")
_STRUCTURES: dict[str, Structure] = {
    r"semi-?\s?definite|PSD|半正定": "semidefinite",
    r"positive[- ]definite|SPD|covariance|precision matrix|正定|协方差|共分散": "definite",
    r"symmetric|kernel|gram|hessian|scatter|对称|対称|核矩阵|散度矩阵": "symmetric",
}
_POSITIVE = re.compile(r"(?i)\bpositive\b(?![- ](?:class|label|example))|variance|deviation")
_UNUSABLE = re.compile(
    r"(?i)diagonal|triangular|eigen\w+|cent(?:e?red|ered)|zero[- ]mean|stochastic|permutation"
    r"|rotation|对角|対角|三角|特征[向值]|固有|中心化"
)
# In these, A stands for the name.
_EQUATIONS = {
    r"orthogonal|orthonormal|正交|直交": r"A^\top A = I",
    r"unit (?:vector|norm|length)|单位向量|単位ベクトル": r"A^\top A = 1",
    r"one-?hot|probability (?:vector|distribution)|独热|ワンホット": r"\sum_k (A)_k = 1",
    r"sums? to (?:one|1)|和[为が](?:1|一)": r"\sum_k (A)_k = 1",
    r"idempotent|幂等|冪等": "A A = A",
}


def stated_shapes(parts: Sequence[Parsed]) -> Iterator[tuple[s.Symbol, tuple[s.Syntax, ...]]]:
    """The shapes in "X is an n × p matrix" and "an n × p matrix X"."""
    for first, second in pairwise(parts):
        name, shape, words = _alone(first), _alone(second), _IS_A
        if not isinstance(name, s.Symbol):
            name, shape, words = shape, name, _MATRIX
        match name, shape:
            case s.Symbol() as subject, s.Product((rows, s.Times(r"\times"), columns)):
                if words.fullmatch(second.formula.before):
                    yield subject, (rows, columns)


def _alone(part: Parsed) -> s.Syntax | None:
    sides = [side for statement in part.statements for side in statement.sides]
    return sides[0].parsed if len(sides) == 1 else None


def stated_properties(glossary: Glossary, subject: s.Symbol, formula: Formula) -> Iterator[Link]:
    """Declare what the words around a name say of it, and yield the equations that they imply."""
    before = _CLAUSE_START.split(formula.before[-_REACH:])[-1]
    words = f"{before} {_CLAUSE_END.split(formula.after[:_REACH])[0]}"
    meaning = next(glossary.matches(subject), None)
    if _DENIED.search(words) or meaning is None or meaning.definition or not meaning.declaration:
        return
    name, declaration = replace(subject, name=meaning.name), meaning.declaration
    if not meaning.sizes:
        if _POSITIVE.search(words) and declaration.domain.lower is None:
            glossary.declare(name, Declaration(domain=POSITIVE))
        return
    structures = (kind for said, kind in _STRUCTURES.items() if re.search(said, words, re.I))
    if declaration.structure == "general" and (structure := next(structures, None)):
        glossary.declare(name, Declaration(structure=structure))
    if said := _UNUSABLE.search(words):
        caveat = f'has a property ("{said[0]}") that must be given as a formula'
        glossary.declare(name, Declaration(caveat=caveat))
    for latex in (latex for said, latex in _EQUATIONS.items() if re.search(said, words, re.I)):
        (statement,) = statements(tokenize(latex))
        left, right = (s.replaced(side, s.Symbol("A"), name) for side in statement.parsed)
        yield Link(left, "=", right, formula.line)
