r"""Simple macros: `\newcommand`, `\def` and `\DeclareMathOperator`."""

from __future__ import annotations

from dataclasses import dataclass

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.parsing.tokens import Stream, Token, joined, require_short, tokenize
from derivations.documents.parsing.vocabulary import commands

_NEW_COMMAND = commands("newcommand renewcommand providecommand")
_DEFINERS = _NEW_COMMAND | commands("def DeclareMathOperator DeclarePairedDelimiter")

# Commands of MathJax, KaTeX and common packages that are short for others.
_PROVIDED = r"""
\def\R{\mathbb{R}} \def\Reals{\mathbb{R}} \def\reals{\mathbb{R}} \def\Re{\mathbb{R}}
\def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\Pr{P} \def\%{/100} \def\dd{\mathrm{d}}
\def\norm#1{\lVert#1\rVert} \def\abs#1{\lvert#1\rvert}
\def\pdv#1#2{\frac{\partial#1}{\partial#2}} \def\dv#1#2{\frac{d#1}{d#2}}
"""


@dataclass(frozen=True)
class Macro:
    body: list[Token]
    arguments: int = 0
    default: list[Token] | None = None


class Macros:
    """The macros of one document."""

    def __init__(self) -> None:
        self._known: dict[str, Macro] = {}
        self.expand(tokenize(_PROVIDED))

    def expand(self, tokens: list[Token]) -> list[Token]:
        """The tokens with every macro written out. Definitions among them are learnt."""
        result: list[Token] = []
        stream, expansions = Stream(tokens), 0
        for token in stream:
            if token.text in _DEFINERS:
                self._learn(token.text, stream)
            elif token.text in self._known:
                expansions += 1
                if expansions > limits.MACRO_EXPANSIONS:
                    raise UnreadableError(
                        f"{token.text} is still expanding after the limit of "
                        f"{limits.MACRO_EXPANSIONS:,} macros; is it recursive?"
                    )
                stream.push(self._expansion(token, stream))
                require_short(len(stream) + len(result))
            else:
                result.append(token)
        return result

    def _learn(self, definer: str, stream: Stream) -> None:
        stream.skip("*")
        name = joined(stream.argument()).strip()
        if definer in _NEW_COMMAND:
            count = joined(stream.option() or []).strip() or "0"
            if count not in list("0123456789"):
                raise UnreadableError(f"{name} must have from 0 to 9 arguments")
            default = stream.option()
            macro = Macro(stream.argument(), int(count), default)
        elif definer == r"\def":
            arguments = 0
            while stream.skip(f"#{arguments + 1}"):
                arguments += 1
            macro = Macro(stream.argument(), arguments)
        elif definer == r"\DeclareMathOperator":
            macro = Macro([*tokenize(r"\mathrm{"), *stream.argument(), *tokenize("}")])
        else:
            macro = Macro([*stream.argument(), *tokenize("#1"), *stream.argument()], 1)
        self._known[name] = macro

    def _expansion(self, use: Token, stream: Stream) -> list[Token]:
        macro = self._known[use.text]
        arguments = [] if macro.default is None else [stream.option() or macro.default]
        if macro.arguments:
            stream.skip("*")
        arguments += [stream.argument() for _ in range(macro.arguments - len(arguments))]
        given = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        expansion: list[Token] = []
        for token in macro.body:
            expansion += given.get(token.text, [Token(token.text, use.line)])
            require_short(len(expansion))
        return expansion
