"""A definition claims nothing, but it must be read whole and its shapes must fit."""

from __future__ import annotations

from derivations.documents.findings import Judgement, Note, unchecked
from derivations.documents.judging import guards
from derivations.documents.judging.claims import Attempt, UndeclaredError, within_limits
from derivations.documents.judging.heads import objective_in
from derivations.documents.judging.judge import other_readings
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import Side
from derivations.documents.reading.definitions import FaultyDefinitionError
from derivations.documents.reading.glossary import Glossary, Meaning
from derivations.documents.reading.relations import Link
from derivations.engine.notation.shapes import ShapeError
from derivations.engine.verdicts import Verdict


def inspected(glossary: Glossary, meaning: Meaning, name: Side, value: Side) -> Note | Judgement:
    def inspect() -> Note | Judgement:
        link = Link(objective_in(name.syntax), "=", value.syntax, value.line)
        attempt = Attempt(link, glossary)
        if attempt.error and (fresh := Attempt(link, glossary.of_this_section())).error is None:
            attempt = fresh
        match attempt.error:
            case None:
                note = Note(value.line, "defined", f"{name} as {attempt.relations[0].right}")
                return _against_declaration(glossary, meaning, link.left) or note
            case UndeclaredError():  # the declaration may yet come, before the name is used
                return Note(value.line, "defined", f"{name} as {value}")
            case FaultyDefinitionError() as error if error.definition is meaning.definition:
                return _misshapen(attempt, str(error.__cause__))
        return unchecked(f"it is taken as a definition, but {attempt.error}")

    return within_limits(inspect)


def _against_declaration(glossary: Glossary, meaning: Meaning, name: s.Syntax) -> Judgement | None:
    declaration = meaning.declaration
    if not meaning.sizes or not declaration or declaration.section != glossary.section:
        return None
    sizes = [part for size in meaning.sizes for part in (s.Times(r"\times"), size)][1:]
    attempt = Attempt(Link(name, r"\in", s.Power(s.REALS, s.product(*sizes))), glossary)
    return (
        _misshapen(attempt, str(attempt.error)) if isinstance(attempt.error, ShapeError) else None
    )


def _misshapen(attempt: Attempt, fault: str) -> Judgement:
    for other in other_readings(attempt):
        if other.error is None:
            taken = min(other.taking, key=lambda alternative: alternative.description)
            return unchecked(f"its shapes fit if {taken.description}", taken.remedy or "skip")
    if attempt.reader.doubts or any(guards.from_form(attempt)):
        return unchecked(f"{fault}; but its names may mean something else here")
    return Judgement(Verdict.REFUTED, fault)
