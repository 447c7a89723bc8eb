"""Parses a document's pieces, and groups each formula with the clause that explains it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derivations.documents.errors import UnreadableError
from derivations.documents.judging import prose
from derivations.documents.parsing.statements import Statement, statements
from derivations.documents.sources.pieces import Comment, Formula, Heading, Piece


@dataclass
class Parsed:
    """A formula's statements, or why it has none. `order` is a comment's keyword for it."""

    formula: Formula
    setting: prose.Setting
    order: str = ""
    statements: list[Statement] = field(default_factory=list)
    error: UnreadableError | None = None
    is_comment: bool = False

    @property
    def source(self) -> str:
        return " ".join(self.formula.latex.split())

    def setting_of(self, statement: Statement) -> prose.Setting:
        """A formula may have prose of its own, between its statements."""
        if statement is self.statements[0] and not statement.lead.strip("& "):
            return self.setting
        lead = statement.lead.replace("\\\\", "\n\n")
        return prose.setting(lead, self.setting.after, self.setting)


@dataclass
class Passage:
    """A formula, and those in a "where …" after it, which are needed to read it."""

    main: Parsed
    clause: list[Parsed] = field(default_factory=list)

    @property
    def parts(self) -> list[Parsed]:
        return [self.main, *self.clause]

    @property
    def formulas(self) -> list[Formula]:
        return [part.formula for part in self.parts if not part.is_comment]


def sections(pieces: Sequence[Piece]) -> Iterator[list[Passage]]:
    section = list[Passage]()
    order, previous = "", None
    for position, piece in enumerate(pieces):
        match piece:
            case Heading() if section:
                yield section
                section, previous = [], None
            case Comment(keyword=keyword):
                if piece.formula:
                    hidden = _parsed(piece.formula, keyword, None)
                    hidden.is_comment = True
                    section.append(Passage(hidden))
                elif previous and _trails(
                    piece, previous.formula, pieces[position + 1 : position + 2]
                ):
                    previous.order = keyword
                else:
                    order = keyword
            case Formula():
                previous, order = _parsed(piece, order, previous), ""
                if section and _explains(previous, section[-1]):
                    section[-1].clause.append(previous)
                else:
                    section.append(Passage(previous))
    yield section


def _trails(comment: Comment, formula: Formula, following: Sequence[Piece]) -> bool:
    """Whether a comment is about the formula before it, because it ends that formula's line."""
    is_leading = any(
        isinstance(piece, Formula) and piece.line == comment.line for piece in following
    )
    return comment.line == formula.last_line and not is_leading


def _parsed(formula: Formula, order: str, previous: Parsed | None) -> Parsed:
    earlier = previous.setting if previous and not formula.displayed else prose.Setting()
    parsed = Parsed(formula, prose.setting(formula.before, formula.after, earlier), order)
    try:
        if formula.error:
            raise UnreadableError(formula.error)
        parsed.statements = statements(list(formula.tokens))
    except UnreadableError as error:
        parsed.error = error
    if parsed.statements and not parsed.statements[0].sides[0].tokens:
        _continue_chain(parsed, previous)
    return parsed


def _continue_chain(parsed: Parsed, previous: Parsed | None) -> None:
    """A formula that starts with `=` goes on from the one before, unless prose parts them."""
    if previous and previous.statements:
        are_displayed = parsed.formula.displayed and previous.formula.displayed
        if are_displayed or not parsed.formula.before.strip():
            first = parsed.statements[0]
            first.sides[0], first.continues = previous.statements[-1].sides[-1], True


def _explains(parsed: Parsed, passage: Passage) -> bool:
    before = parsed.formula.before
    if passage.clause:
        return not prose.ends_paragraph(before) and not parsed.formula.displayed
    return prose.explains(before) and not passage.main.is_comment
