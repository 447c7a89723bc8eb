"""The names that code gives to a formula's symbols."""

import re
from collections.abc import Sequence
from typing import Any

from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.printing.names import in_unicode

_SHORT_FOR = dict.fromkeys(("lam", "lamb", "lambd", "lmbda", "lamda", "lmbd"), "lambda")
_SHORT_FOR |= {"eps": "epsilon"}
_ACCENT = re.compile(r"\\(hat|bar|tilde)\s*(\{.*?\}|\\?[A-Za-z]+)")


def arguments_called(names: Sequence[str], term: t.Term) -> tuple[dict[str, t.Term], list[t.Index]]:
    """What each name stands for in the term, and the free indices that are not among those."""
    symbols, definitions = free(term), [node for node in walk(term) if isinstance(node, t.Named)]
    arguments = {}
    for name in names:
        found = called(name, symbols) or called(name, definitions)
        if len(found) != 1:
            listed = ", ".join(code_name(symbol.name) for symbol in symbols)
            count = "several symbols" if found else "no symbol"
            raise ValueError(f"The formula has {count} called {name}. Its symbols are {listed}.")
        arguments[name] = found[0]
    return arguments, [index for index in free_indices(term) if index not in arguments.values()]


def called(name: str, symbols: Sequence[Any]) -> list[t.Term]:
    """The symbols that this name in code may stand for."""
    exact = [symbol for symbol in symbols if symbol.name == name]
    return exact or [symbol for symbol in symbols if _key(code_name(symbol.name)) == _key(name)]


def code_name(name: str) -> str:
    r"""A symbol's name as code would have it: \hat{y} is y_hat, and w^* is w_star."""
    name = re.sub(r"\\(math[a-z]+|boldsymbol|bm|text|operatorname)\b|\\var(?=[a-z])", "", name)
    name = _ACCENT.sub(r"\2_\1", name).replace("*", "_star").replace("'", "_prime")
    name = "_".join(re.findall(r"[^\W_]+", name))
    return "lam" if name == "lambda" else name


def _key(name: str) -> str:
    """What the spellings of one name share: lam, lambda_ and λ; w0 and w_0."""
    words = re.findall(r"[^\W\d_]+|\d+", name)
    return "".join(in_unicode(_SHORT_FOR.get(word, word)) for word in words)
