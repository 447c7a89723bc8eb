"""Where a line may break inside one long term. MathML cannot break a line by itself."""

import re

#: A term with fewer characters of LaTeX than this fits on a phone.
_LONG = 100
_TOKEN = re.compile(r"\\(?:left|right)(?:\\[a-zA-Z]+|.)|\\[a-zA-Z]+|\\.| [+-] |.", re.DOTALL)
_FIXED = {r"\left(": r"\biggl(", r"\right)": r"\biggr)"}


def fragments(latex: str) -> list[str]:
    """The term, cut before each sign that only round brackets enclose.

    Brackets that stretch must be in one fragment with their partner, so these get a fixed size.
    """
    if len(latex) < _LONG or r"\begin" in latex:
        return [latex]
    cut, depth = [""], 0
    for token in _TOKEN.findall(latex):
        if token in _FIXED:
            token = token if depth else _FIXED[token]
        elif token == "{" or token.startswith(r"\left"):
            depth += 1
        elif token == "}" or token.startswith(r"\right"):
            depth -= 1
        elif token in (" + ", " - ") and not depth and not cut[-1].endswith("="):
            cut.append("")
        cut[-1] += token
    return cut if len(cut) > 1 else [latex]
