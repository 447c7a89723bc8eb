"""Whether a name before a bracket is a function, as in `f(x)`, or a factor, as in `p(1 - p)`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Meaning
from derivations.documents.reading.standard import standard_meaning
from derivations.documents.reading.undeclared import INDICATORS

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_USUAL_FUNCTIONS = (*"fghFG", r"\sigma", r"\phi", r"\varphi", r"\psi", r"\ell", r"\Phi", r"\Gamma")
_PROBABILITIES = (*"pPqQ", r"\mathbb{P}", r"\mathrm{Prob}", r"\mathrm{Pr}")
_MOMENTS = (r"\mathbb{E}", r"\mathbb{V}", r"\mathbf{E}", "E")
_STATISTICS = ("var", "cov")


def function_head(head: s.Symbol, arguments: s.Group) -> s.Symbol:
    """`p(x)` and `p(y | x)` are different functions, so such arguments are part of the name."""
    if is_moment(head, arguments):
        return replace(head, name=f"{head.name}{arguments}")
    is_event = r"\mid" in arguments.separators or isinstance(arguments.items[0], s.Chain)
    if head.name not in _PROBABILITIES or not is_event:
        return head
    plain = (
        s.Symbol(names.light(x.name)) if isinstance(x, s.Symbol) else x for x in arguments.items
    )
    return replace(head, name=f"{head.name}{replace(arguments, items=tuple(plain))}")


def is_moment(head: s.Symbol, arguments: s.Group) -> bool:
    """Whether it is an expectation or the like. `E(w)` is more often an error function."""
    if head.name == "E":
        return arguments.opening != "("
    return head.name in _MOMENTS or names.word_in(head.name).lower() in _STATISTICS


def is_about_chance(call: s.Call) -> bool:
    return function_head(*call.parts) != call.head


def is_another_distribution(head: s.Symbol, written: s.Group, given: s.Group) -> bool:
    """After `p(x) = …`, `p(z)` is the density of z, and not the same function at z."""
    pairs = zip(written.items, given.items, strict=False)
    symbols = ((x, y) for x, y in pairs if isinstance(x, s.Symbol) and isinstance(y, s.Symbol))
    is_renamed = any(names.letter(x.name) != names.letter(y.name) for x, y in symbols)
    return head.name in _PROBABILITIES and is_renamed


def callee(reader: Reader, head: s.Symbol, arguments: s.Group) -> tuple[Meaning | None, int]:
    """What the head stands for, and how many primes ask for derivatives of it."""
    head = function_head(head, arguments)
    plain = replace(head, name=head.name.rstrip("'"))
    for symbol in (head, plain):
        for meaning in reader.glossary.matches(symbol):
            is_function = bool(meaning.definition and meaning.definition.parameters)
            # A bold σ of standard deviations does not hide the sigmoid.
            is_same = is_function or meaning.name == symbol.name or symbol.name != r"\sigma"
            if is_same and len(meaning.pattern) == len(symbol.marks):
                return meaning.taking(len(arguments.items)), len(head.name) - len(symbol.name)
    return standard_meaning(reader, plain, arguments), len(head.name) - len(plain.name)


def is_call(reader: Reader, head: s.Syntax, arguments: s.Syntax) -> bool:
    if not isinstance(arguments, s.Group) or arguments.opening not in ("(", "[", r"\{"):
        return False
    if isinstance(arguments.items[0], s.Chain):
        return str(head) in (*INDICATORS, *_PROBABILITIES, "1")
    if not isinstance(head, s.Symbol) or head in reader.indices or head in reader.parameters:
        return False
    meaning, _ = callee(reader, head, arguments)
    is_round = arguments.opening == "("
    if meaning and meaning.definition:
        is_list = is_round and all(isinstance(item, s.Symbol) for item in arguments.items)
        return meaning.definition.parameters is not None or is_list
    if meaning and meaning.declaration:
        return meaning.declaration.is_function or (len(arguments.items) > 1 and not meaning.sizes)
    if head.name in _MOMENTS or names.is_word(head.name):
        return True
    if any(reader.glossary.matches(head)) or reader.knows("size", head):
        return False
    plain = head.name.rstrip("'")
    usage = reader.glossary.usage
    # A letter that is squared is a number, as in σ²(1 - ρ).
    is_usual = names.light(plain) in _USUAL_FUNCTIONS and plain not in usage.squared
    return is_round and (is_usual or plain in usage.functions)
