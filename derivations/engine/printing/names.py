"""Names, which are written as in LaTeX, spelled in LaTeX and in Unicode."""

from __future__ import annotations

import re

from sympy.printing.pretty.pretty_symbology import greek_unicode

from derivations.engine.printing.signs import SIGNS

LETTERS: dict[str, str] = {
    **greek_unicode,
    "lambda": "λ",
    "Lambda": "Λ",
    "varepsilon": "ε",
    "varphi": "φ",
    "ell": "ℓ",
}
_MACROS = {letter: name for name, letter in greek_unicode.items() if "amda" not in name} | {
    "λ": "lambda",
    "Λ": "Lambda",
    "ℓ": "ell",
}
_SIGNS_IN_NAMES = SIGNS | {character: "\\" + character for character in "&%$#_"}
_SIGNS_IN_NAMES |= {"~": r"\sim", "^": r"\wedge", '"': "''", "`": "'"}
_WORD_OR_SIGN = re.compile(r"[^\W\d_]+|(?P<sign>\\?[&%$#_]|[^\w\s\\{}'*+\-,().])")
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_SUBSCRIPTS = dict(
    zip("0123456789+−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_SUPERSCRIPTS = dict(zip("0123456789+−-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾", strict=True))
_BRACED = re.compile(r"^\{(.*)\}$")
_NAME = re.compile(
    r"(?P<stem>[^_^]+)(?:\^(?P<above>[^_]+))?(?:_(?P<below>[^^]+))?(?:\^(?P<late>.+))?"
)


def split_name(name: str) -> tuple[str, str, str]:
    """The stem, the subscript and the superscript."""
    parts = _NAME.fullmatch(name)
    if parts is None:
        return name, "", ""
    below, above = parts["below"] or "", parts["above"] or parts["late"] or ""
    return parts["stem"], _BRACED.sub(r"\1", below), _BRACED.sub(r"\1", above)


def in_latex(piece: str) -> str:
    r"""One piece of a name. If it has a backslash, its words are taken to be LaTeX already.

    A sign is escaped and put in braces. So it is spaced like a letter, and it can neither end the
    formula nor open an HTML tag.

    >>> in_latex("p<0.05"), in_latex("R&D")
    ('p{<}0.05', 'R{\\&}D')
    """

    def spelled(found: re.Match[str]) -> str:
        if sign := found["sign"]:
            return "{" + _SIGNS_IN_NAMES.get(sign[-1], sign) + "}"
        if "\\" in piece:
            return found[0]
        name = _MACROS.get(found[0], found[0])
        return name if len(name) == 1 else "\\" + name if name in LETTERS else rf"\mathrm{{{name}}}"

    return _WORD_OR_SIGN.sub(spelled, piece)


def in_unicode(piece: str) -> str:
    piece = re.sub(
        r"\\(hat|bar|tilde)\s*(\{[^{}]*\}|\\?\w+)", lambda m: m[2] + _ACCENTS[m[1]], piece
    )
    piece = re.sub(r"\\(math[a-z]+|boldsymbol|bm|text|operatorname)\b\s*", "", piece)
    piece = re.sub(r"\\nabla\b\s*", "∇", piece)
    piece = re.sub(r"\\?([A-Za-z]+)", lambda word: LETTERS.get(word[1]) or word[1], piece)
    return re.sub(r"[{}]", "", piece).replace("''", "″").replace("'", "′")


def lowered(script: str) -> str:
    return _script(script, _SUBSCRIPTS, "_")


def raised(script: str) -> str:
    return script if script == "*" else _script(script, _SUPERSCRIPTS, "^")


def _script(script: str, small: dict[str, str], mark: str) -> str:
    if all(character in small for character in script):
        return "".join(small[character] for character in script)
    is_one_piece = re.fullmatch(r".|\([^()]*\)", script)
    return f"{mark}{script}" if is_one_piece else f"{mark}({script})"
