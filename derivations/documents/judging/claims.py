"""A claim as it is written, and one attempt to read and check it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.findings import Judgement, unchecked
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.reader import Reader
from derivations.documents.reading.relations import Link, read_link
from derivations.engine.checking import check_claim
from derivations.engine.evaluator.probe import seems_to_hold
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation import terms as t
from derivations.engine.notation.claims import check_claim_shapes
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.printing import latex
from derivations.engine.verdicts import Verdict

Result = TypeVar("Result")
FAULT = "it met a fault in Chalkproof"


class Attempt:
    """One reading of a link, under some assumptions. `error` is why it failed, if it did."""

    def __init__(
        self,
        link: Link,
        glossary: Glossary,
        given: Sequence[Link] = (),
        taking: frozenset[Alternative] = frozenset(),
        like: Attempt | None = None,
    ) -> None:
        self.link, self.given, self.taking = link, given, taking
        self.reader = Reader(glossary, taking)
        if like is not None:
            is_alike = like.error is None and like.taking == taking
            self.reader.resume(like.reader, with_sizes=is_alike)
        self.relations: list[t.Relation] = []
        self.error: Exception | None = None
        try:
            self.relations = self.reader.run(lambda r: [read_link(r, x) for x in (link, *given)])
            check_claim_shapes(self.relations[0], self.relations[1:])
        except (UnreadableError, UnsupportedError, ShapeError) as error:
            self.error = error
        undeclared = self.reader.undeclared.items()
        if arrays := {str(symbol): value for symbol, value in undeclared if not value.is_scalar}:
            self.error = UndeclaredError(arrays)

    @cached_property
    def judgement(self) -> Judgement:
        match self.error:
            case ShapeError():
                return Judgement(Verdict.REFUTED, str(self.error))
            case UnreadableError():
                return unchecked(str(self.error), self.error.remedy)
            case UnsupportedError():
                return unchecked(str(self.error))
        claim, *assumptions = self.relations
        outcome = check_claim(claim, assumptions, seconds=limits.CLAIM_SECONDS)
        remedy = "skip" if outcome.verdict == Verdict.UNCHECKED else ""
        found = outcome.counterexample
        return Judgement(outcome.verdict, outcome.detail, remedy, found, reading=str(claim))

    def is_promising(self) -> bool:
        """Whether it holds at a first point, which is much quicker to learn than a verdict."""
        return self.error is None and seems_to_hold(self.relations[0], self.relations[1:])


class UndeclaredError(UnreadableError):
    """Names are plainly vectors or matrices. The remedy gives them shapes that would fit."""

    def __init__(self, arrays: dict[str, t.Term]) -> None:
        def declaration(name: str) -> str:
            sizes = r" \times ".join(latex(size) for size in arrays[name].shape if size != t.ONE)
            return rf"{name} \in \mathbb{{R}}^{{{sizes}}}"

        are = "is plainly a vector or matrix" if len(arrays) == 1 else "are plainly arrays"
        reason = f"{', '.join(arrays)} {are}, of no declared shape"
        super().__init__(reason, "declare " + ", ".join(map(declaration, arrays)))


def within_limits(work: Callable[[], Result]) -> Result | Judgement:
    """The result of the work on one link, or `unchecked` if it cannot be done."""
    try:
        with time_limit(limits.CLAIM_SECONDS):
            return work()
    except UnreadableError as error:
        return unreadable(error)
    except LimitError as error:
        return unchecked(str(error))
    except RecursionError:
        return unchecked("it is nested too deeply, counting the definitions that it uses")
    except Exception as error:  # one formula must not cost the author the rest of the report
        return unchecked(f"{FAULT} ({type(error).__name__}: {error}); please report it")


def unreadable(error: UnreadableError) -> Judgement:
    return unchecked(f"it cannot be read: {error}", error.remedy)
