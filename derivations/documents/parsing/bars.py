"""Pairs up vertical bars, which look the same whether they open, close or mean "given"."""

from __future__ import annotations

from derivations.documents.parsing import vocabulary as v
from derivations.documents.sources.tokens import Token, require_shallow

OPENINGS = frozenset([*v.BRACKETS, "{", r"\matrix", r"\vmatrix", r"\cases"])
CLOSINGS = frozenset([*v.BRACKETS.values(), "}", r"\end"])
EVALUATED_AT = r"\at"
_PAIRS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_NEEDS_AN_OPERAND = OPENINGS | v.SIGNS | v.TIMES | v.OPERATORS | v.RELATIONS | set(_PAIRS)


def paired(tokens: list[Token]) -> list[Token]:
    r"""The tokens with each bar as an opening, a closing, `\mid` or `\at`."""
    tokens = _doubled(tokens)
    texts = [token.text for token in tokens]
    waiting: list[list[int]] = [[]]  # the open bars, at each depth of brackets
    for position, text in enumerate(texts):
        bars = waiting[-1]
        side = next((bar for bar, pair in _PAIRS.items() if text in (bar, *pair)), None)
        if side is not None:
            opening, closing = _PAIRS[side]
            matches = bool(bars) and texts[bars[-1]] in (side, opening)
            if matches and text != opening and texts[position - 1] not in _NEEDS_AN_OPERAND:
                texts[bars.pop()], texts[position] = opening, closing
            elif side == "|" and texts[position + 1 : position + 2] == ["_"]:
                texts[position] = EVALUATED_AT
            else:
                bars.append(position)
        elif text in OPENINGS:
            waiting.append([])
        elif text in CLOSINGS and len(waiting) > 1:
            waiting.pop()
        elif text in v.RELATIONS and len(waiting) == 1:
            bars.clear()
        require_shallow(len(waiting) + len(bars))
    return [
        Token(r"\mid" if text in _PAIRS else text, token.line)
        for text, token in zip(texts, tokens, strict=True)
    ]


def _doubled(tokens: list[Token]) -> list[Token]:
    """Two bars together are one double bar, except as in `|x||y|`."""
    result: list[Token] = []
    for token in tokens:
        if result and result[-1].text == token.text and token.text in ("|", r"\mid"):
            result[-1] = Token(r"\|", token.line)
        else:
            result.append(token)
    has_singles = any(token.text == "|" for token in result)
    return tokens if has_singles and (len(tokens) - len(result)) % 2 else result
