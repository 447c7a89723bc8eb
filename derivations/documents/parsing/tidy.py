"""Removes layout and gives everything one spelling, so that the grammar can be small.

Afterwards a name or a number is one token, and every argument and script is in braces.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import vocabulary as v
from derivations.documents.parsing.tokens import Stream, Token, joined, require_shallow
from derivations.documents.parsing.words import is_name, spelled_out, text_token

PRETRANSPOSE = "{}^t"
_DEFINED_AS = re.compile(r"def|Delta|triangle")
_MARKS = {"*", "+", "++", "-", ">0", r"\ge0", ":", r"\cdot"}


def tidy(tokens: list[Token], depth: int = 0) -> list[Token]:
    require_shallow(depth)
    stream = Stream([Token(v.SYNONYMS.get(text, text), line) for text, line in tokens])
    result: list[Token] = []
    for token in stream:
        if token.text in (r"\over", r"\choose"):
            command = Token(r"\frac" if token.text == r"\over" else r"\binom", token.line)
            below = tidy(list(stream), depth + 1)
            return [command, *_braced(_merged(result), token), *_braced(below, token)]
        previous = next((text for text, _ in reversed(result) if text != " "), "")
        rewritten = _rewritten(token, stream, depth + 1, previous)
        result += rewritten if rewritten == [token] else _spaced(rewritten)
    return _merged(result)


def _rewritten(token: Token, stream: Stream, depth: int, previous: str) -> list[Token]:
    """What stands for the token, and for the arguments that it takes from the stream."""
    text = token.text

    def argument() -> list[Token]:
        return tidy(_argument(stream), depth)

    if text in v.SIZING:
        return _delimiter(token, stream)
    if text in v.SILENT_WITH_ARGUMENT:
        stream.skip("*")
        stream.argument()
        return []
    if text in v.SILENT:
        return []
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
            return [Token(",", line) if t == "\\\\" else Token(t, line) for t, line in argument()]
        case r"\begin":
            return _environment(token, stream, depth)
        case r"\not" if stream.skip("="):
            return [Token(r"\ne", token.line)]
        case "\\\\" if stream.peek() == "[":
            option = stream.option() or []
            if not re.fullmatch(r"[-\d. ]+(pt|ex|em|mm|cm)", joined(option)):
                stream.push([Token("[", token.line), *option, Token("]", token.line)])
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


def _delimiter(sizing: Token, stream: Stream) -> list[Token]:
    if stream.skip("."):
        return _evaluated(sizing, stream) if sizing.text == r"\left" else []
    side = {r"\left": "l", r"\right": "r"}.get(sizing.text, sizing.text[-1])
    for written, name in {"|": "vert", r"\|": "Vert", "<": "angle", ">": "angle"}.items():
        if side in "lr" and stream.skip(written):
            return [Token(f"\\{side}{name}", sizing.line)]
    return [Token(r"\mid", sizing.line)] if side == "e" and stream.skip("|") else []


def _evaluated(left: Token, stream: Stream) -> list[Token]:
    r"""`\left. … \right|_{x=0}` is a bracket. Any other `\left.` shows nothing."""
    inside = stream.until(r"\right", r"\left")
    if stream.peek() == "|":
        stream.push([Token("(", left.line), *inside, Token(")", left.line)])
    else:
        stream.push([*inside, Token(r"\right", left.line)])
    return []


def _group(brace: Token, stream: Stream, depth: int, previous: str) -> list[Token]:
    """Braces do not show on the page, so they group only before a script or after a function."""
    inside = tidy(stream.until("}", "{"), depth)
    if not inside and stream.skip("^"):
        script = tidy(_argument(stream), depth)
        if joined(script) == "t":
            return [Token(PRETRANSPOSE, brace.line)]
        stream.push([Token("^", brace.line), *_braced(script, brace)])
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
    if text in _MARKS:
        inside = [Token(f"\\mathrm{{{text}}}", mark.line)]
    elif mark.text == "^" and text.startswith("*"):
        return [*_script(mark, inside[:1], previous), *_script(mark, inside[1:], "*")]
    elif mark.text == "_" and not any(token.text in v.COMPARISONS for token in inside):
        slices = (":", r"\cdot", "*")
        inside = [Token(r"\mathrm{:}", t.line) if t.text in slices else t for t in inside]
    return [mark, *_braced(inside, mark)] if inside else []


def _styled(style: Token, raw: list[Token], depth: int) -> list[Token]:
    letters = joined(raw).replace(" ", "")
    is_upright = style.text == r"\mathrm"
    if is_upright and re.fullmatch(r"[^\W\d_][\w.-]+", letters) and "_" not in letters:
        return text_token([token for token in raw if token.text != " "], style.line)
    inside = tidy(raw, depth)
    if is_upright:
        return inside
    if style.text in v.ACCENTS and sum(is_name(token.text) for token in _unscripted(inside)) != 1:
        raise UnreadableError(f"{style.text} stands over more than a name")
    styled = set(_unscripted(inside))
    return [_in_style(style.text, token) if token in styled else token for token in inside]


def _unscripted(tokens: list[Token]) -> Iterator[Token]:
    stream = Stream(tokens)
    for token in stream:
        if token.text in ("^", "_"):
            stream.argument()
        else:
            yield token


def _in_style(style: str, token: Token) -> Token:
    name = token.text
    if not (is_name(name) or name == "1") or names.is_word(name):
        return token
    styled = names.light(name) if style == r"\mathbf" else f"{style}{{{names.light(name)}}}"
    is_bold = style == r"\mathbf" or names.is_bold(name)
    return Token(names.bold(styled) if is_bold else styled, token.line)


def _stacked(command: Token, note: list[Token], main: list[Token], depth: int) -> list[Token]:
    if joined(main) == "=" and _DEFINED_AS.search(joined(note)):
        return [Token(":=", command.line)]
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
    has_relation = any(token.text in v.RELATIONS for token in _unscripted(inside))
    if name.endswith("cases"):
        name = "cases"
    elif stream.peek() == r"\right" and _opens_cases(stream):
        return [Token(r"\cases", begin.line), *inside, Token(r"\end", begin.line)]
    elif name not in v.MATRICES or has_relation:
        return inside
    opening = {"cases": r"\cases", "vmatrix": r"\vmatrix"}.get(name, r"\matrix")
    return [Token(opening, begin.line), *inside, Token(r"\end", begin.line)]


def _opens_cases(stream: Stream) -> bool:
    r"""Whether `\right.` comes next, as it does after cases that are built from an array."""
    right = stream.take()
    found = stream.peek() == "."
    stream.push([right])
    return found


def _merged(tokens: list[Token]) -> list[Token]:
    """Join digits into numbers and letters into known words, and drop the spaces."""
    result: list[Token] = []
    for kind, grouped in groupby(tokens, _kind_of_character):
        run = list(grouped)
        if kind == "digit":
            parts = re.findall(r"\d*\.?\d+|\.", joined(run))
            result += [Token(part, run[0].line) for part in parts]
        elif kind == "letter":
            result += [Token(part, run[0].line) for part in spelled_out(joined(run))]
        elif kind == "prose":
            result += text_token(run, run[0].line)
        else:
            for token in run:
                if token.text == r"\cases" and result and result[-1].text == r"\{":
                    result.pop()
                if token.text != " ":
                    result.append(token)
    return result


def _kind_of_character(token: Token) -> str:
    text = token.text
    if text.isascii() and (text.isdigit() or text == "."):
        return "digit"
    if len(text) == 1 and text.isalpha():
        return "letter" if text.isascii() else "prose"
    return ""
