"""Checks one file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from derivations.documents.errors import FileError
from derivations.documents.findings import Finding, Note, Report
from derivations.documents.judging.passages import sections
from derivations.documents.judging.proofreader import Proofreader
from derivations.documents.sources.files import Document, load
from derivations.documents.sources.pieces import Formula


def check_file(path: Path, progress: Callable[[int, int], None] | None = None) -> Report:
    """The findings on a file. `progress` is told how many formulas are done, and of how many."""
    try:
        document = load(path)
    except FileError as error:
        return Report(path, error=str(error))
    formulas = sum(isinstance(piece, Formula) for piece in document.pieces)
    proofreader, done = Proofreader(), 0
    for section in sections(document.pieces):
        proofreader.begin(section)
        for passage in section:
            proofreader.take(passage)
            done += len(passage.formulas)
            if progress:
                progress(done, formulas)
    findings = sorted(proofreader.findings, key=lambda finding: finding.line)
    notes = sorted(proofreader.notes, key=lambda note: note.line)
    return Report(
        path,
        formulas,
        [_placed(finding, document) for finding in findings],
        [Note(document.place(note.line).line, note.role, note.text) for note in notes],
    )


def _placed(finding: Finding, document: Document) -> Finding:
    """The finding with its place in the file, and its remedy as that kind of file writes it."""
    place, judgement = document.place(finding.line), finding.judgement
    remedy = judgement.remedy and document.comment(judgement.remedy)
    return Finding(place.line, finding.claim, replace(judgement, remedy=remedy), place.cell)
