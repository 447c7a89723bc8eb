"""Removes layout and gives everything one spelling, so that the grammar can be small.

Afterwards a name or a number is one token, and every argument and script is in braces.
"""

from __future__ import annotations

import re

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import vocabulary as v
from derivations.documents.parsing.layout import opens_cases, without_layout
from derivations.documents.parsing.styles import styled, unscripted
from derivations.documents.parsing.words import as_word, merged, text_token
from derivations.documents.sources.tokens import Stream, Token, joined, require_shallow

PRETRANSPOSE = "{}^t"
_DEFINED_AS = re.compile(r"def|Delta|triangle")
_ACCENTS_BY_HAND = {"-": r"\bar", r"\sim": r"\tilde", r"\land": r"\hat", r"\to": r"\mathbf"}
_MARKS = {"*", "+", "++", "-", ">0", r"\ge0", ":", r"\cdot"}


def tidy(tokens: list[Token], depth: int = 0) -> list[Token]:
    require_shallow(depth)
    stream = Stream([Token(v.SYNONYMS.get(text, text), line) for text, line, *_ in tokens])
    result: list[Token] = []
    for token in stream:
        if token.text in (r"\over", r"\choose"):
            command = Token(r"\frac" if token.text == r"\over" else r"\binom", token.line)
            below = tidy(list(stream), depth + 1)
            return [command, *_braced(merged(result), token), *_braced(below, token)]
        previous = next((text for text, *_ in reversed(result) if text != " "), "")
        rewritten = _rewritten(token, stream, depth + 1, previous)
        if previous == r"\{" and joined(rewritten[:1]) == r"\cases":  # its brace shows nothing more
            result = _spaced(merged(result)[:-1])
        result += rewritten if rewritten == [token] else _spaced(rewritten)
    return merged(result)


def _rewritten(token: Token, stream: Stream, depth: int, previous: str) -> list[Token]:
    """What stands for the token, and for the arguments that it takes from the stream."""
    text = token.text

    def argument() -> list[Token]:
        return tidy(_argument(stream), depth)

    if (remains := without_layout(token, stream)) is not None:
        return remains
    if text in v.FONT_SWITCHES:
        return _styled(Token(v.FONT_SWITCHES[text], token.line), list(stream), depth)
    if text in v.FONTS or text in v.ACCENTS or text == r"\mathrm":
        stream.skip("*")
        return _styled(token, _argument(stream), depth)
    match text:
        case "{":
            return _group(token, stream, depth, previous)
        case "^" | "_":
            return _script(token, argument(), previous)
        case r"\text":
            return text_token(stream.argument(), token.line)
        case r"\frac" | r"\binom":
            return [token, *_braced(argument(), token), *_braced(argument(), token)]
        case r"\sqrt":
            degree = tidy(stream.option() or [Token("2", token.line)], depth)
            return [token, *_braced(degree, token), *_braced(argument(), token)]
        case r"\underbrace" | r"\overbrace":
            inside = argument()
            while stream.skip("_") or stream.skip("^"):
                _argument(stream)
            return inside
        case r"\overset" | r"\stackrel" | r"\underset":
            return _stacked(token, stream.argument(), argument(), depth)
        case r"\substack":
            return [
                Token(",", line) if t == "\\\\" else Token(t, line) for t, line, *_ in argument()
            ]
        case r"\begin":
            return _environment(token, stream, depth)
        case r"\Pr" | r"\%":
            return [Token(part, token.line) for part in ("P" if text == r"\Pr" else "/100")]
        case r"\not" if stream.skip("="):
            return [Token(r"\ne", token.line)]
    return [token]


def _argument(stream: Stream) -> list[Token]:
    r"""An argument. As in TeX, `x^\mathrm{T}` needs no braces around the font command."""
    if stream.peek() in v.FONTS | v.ACCENTS | {r"\mathrm", r"\text"}:
        return [stream.take(), *_braced(stream.argument(), Token("", 0))]
    if stream.peek() == r"\frac":
        return [stream.take(), *(t for _ in "12" for t in _braced(stream.argument(), Token("", 0)))]
    return stream.argument()


def _braced(tokens: list[Token], at: Token) -> list[Token]:
    return [Token("{", at.line), *tokens, Token("}", at.line)]


def _group(brace: Token, stream: Stream, depth: int, previous: str) -> list[Token]:
    """Braces do not show on the page, so they group only before a script or after a function."""
    inside = tidy(stream.until("}", "{"), depth)
    if not inside and stream.skip("^"):
        script = tidy(_argument(stream), depth)
        if joined(script) == "t":
            return [Token(PRETRANSPOSE, brace.line)]
        stream.push([Token("^", brace.line), *_braced(script, brace)])
    if (
        previous == r"\in"
        and "," in joined(unscripted(inside))
        and inside[0].text not in v.BRACKETS
    ):
        return [Token(r"\{", brace.line), *inside, Token(r"\}", brace.line)]  # a set, unescaped
    if len(inside) > 1 and previous in v.FUNCTIONS and inside[0].text not in v.BRACKETS:
        return [Token("(", brace.line), *inside, Token(")", brace.line)]
    if len(inside) > 1 and stream.peek() in ("^", "_", "'"):
        return _braced(inside, brace)
    return inside


def _spaced(tokens: list[Token]) -> list[Token]:
    """Tokens that are tidy already, kept apart so that they are not joined to their neighbours."""
    return [part for token in tokens for part in (Token(" ", token.line), token)] + [Token(" ", 0)]


def _script(mark: Token, inside: list[Token], previous: str) -> list[Token]:
    text = joined(inside)
    if mark.text == "^" and text in ("t", "T", r"\top") and previous in ("", "(", "=", "+", "-"):
        return [Token(PRETRANSPOSE, mark.line)]
    if inside and inside[0].text == "'":
        rest = _script(mark, inside[1:], "'")
        return [inside[0], *rest]
    inside = [token._replace(text=as_word(token.text)) for token in inside]
    if text in _MARKS:
        inside = [Token(f"\\mathrm{{{text}}}", mark.line)]
    elif mark.text == "^" and text.startswith("*"):
        return [*_script(mark, inside[:1], previous), *_script(mark, inside[1:], "*")]
    elif mark.text == "_" and not any(token.text in v.COMPARISONS for token in inside):
        slices = (":", r"\cdot", "*")
        inside = [Token(r"\mathrm{:}", t.line) if t.text in slices else t for t in inside]
    return [mark, *_braced(inside, mark)] if inside else []


def _styled(style: Token, raw: list[Token], depth: int) -> list[Token]:
    letters = joined(token for token in raw if token.text not in v.SPACES).replace(" ", "")
    is_upright = style.text == r"\mathrm"
    if is_upright and re.fullmatch(r"[^\W\d_][\w.-]+", letters) and "_" not in letters:
        return text_token([Token(letters, style.line)], style.line)
    inside = tidy(raw, depth)
    return inside if is_upright else styled(style.text, inside)


def _stacked(command: Token, note: list[Token], main: list[Token], depth: int) -> list[Token]:
    if joined(main) == "=" and _DEFINED_AS.search(joined(note)):
        return [Token(":=", command.line)]
    if command.text == r"\overset" and (accent := _ACCENTS_BY_HAND.get(joined(note))):
        return styled(accent, main)
    if main and main[-1].text in v.OPERATORS:
        mark = Token("_" if command.text == r"\underset" else "^", command.line)
        return [*main, mark, *_braced(tidy(note, depth), command)]
    if joined(main) not in v.RELATIONS and command.text != r"\underset":
        raise UnreadableError(f"{command.text} marks something that is not a relation")
    return main


def _environment(begin: Token, stream: Stream, depth: int) -> list[Token]:
    """A matrix or cases, between two marks. An environment that only aligns is dropped."""
    name = joined(stream.argument()).strip("* ")
    if name in ("array", "alignat", "alignedat", "subarray"):
        stream.option()
        stream.argument()
    inside = tidy(stream.until(r"\end", r"\begin"), depth)
    stream.argument()
    while inside and inside[-1].text in ("\\\\", ",", "."):
        inside.pop()
    has_relation = any(token.text in v.RELATIONS for token in unscripted(inside))
    if name.endswith("cases") or opens_cases(stream):
        name = "cases"
    elif name not in v.MATRICES or has_relation:
        return inside
    opening = {"cases": r"\cases", "vmatrix": r"\vmatrix"}.get(name, r"\matrix")
    return [Token(opening, begin.line), *inside, Token(r"\end", begin.line)]
