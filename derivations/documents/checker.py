"""Checks documents, and puts each finding at the place where a file has it."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from derivations.documents.errors import FileError
from derivations.documents.findings import Finding, Report, Verdict, unchecked
from derivations.documents.proofreading import proofread
from derivations.documents.sources.document import Document
from derivations.documents.sources.files import is_tex, real
from derivations.documents.sources.pieces import Formula
from derivations.documents.sources.projects import Job, plan

Progress: TypeAlias = Callable[[int, int], None]
_CHARACTERS_PER_WORKER = 20_000  # less than this is done sooner than a process is started


def check_file(path: Path) -> Report:
    """The findings on a file, and on those that it includes."""
    return check_job(plan([path])[0])


def check_jobs(
    jobs: Sequence[Job], progress: Progress | None = None
) -> Generator[Report, None, None]:
    """A report for each job, in their order. A file that several include is reported once."""
    seen: set[tuple[object, ...]] = set()
    for report in _reports(jobs, progress):
        names = {file: real(file) for file in report.files}
        keys = [_key(finding, names[finding.place.path]) for finding in report.findings]
        report.findings = [
            f for f, key in zip(report.findings, keys, strict=True) if key not in seen
        ]
        report.notes = [note for note in report.notes if (names[note.place.path],) not in seen]
        report.files = [file for file in report.files if (names[file],) not in seen]
        seen.update(keys, [(*key[:-1], False) for key in keys], [(n,) for n in names.values()])
        yield report


def _key(finding: Finding, file: Path) -> tuple[object, ...]:
    """Under another document's macros, a claim that passed may be refuted. That is news."""
    return file, finding.line, finding.cell, finding.judgement.verdict == Verdict.REFUTED


def _reports(jobs: Sequence[Job], progress: Progress | None) -> Iterator[Report]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min(cores or 1, len(jobs), sum(job.size for job in jobs) // _CHARACTERS_PER_WORKER)
    if workers < 2:
        yield from (check_job(job, progress) for job in jobs)
        return
    from concurrent.futures import ProcessPoolExecutor

    # Windows allows 61. Trees are many and seldom garbage, so looking for it often wastes time.
    pool = ProcessPoolExecutor(min(workers, 61), initializer=gc.set_threshold, initargs=(50_000,))
    try:
        # The largest go first, so that no core is left alone with one at the end.
        order = sorted(range(len(jobs)), key=lambda number: -jobs[number].size)
        futures = {number: pool.submit(check_job, jobs[number]) for number in order}
        yield from (futures.pop(number).result() for number in range(len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)


def check_job(job: Job, progress: Progress | None = None) -> Report:
    """`progress` is told how many of the document's formulas are done, and of how many."""
    try:
        document = job.load()
    except FileError as error:
        return Report(job.path, error=str(error))
    findings, notes = proofread(document.pieces, progress)
    unread = [
        Finding(at.line, " ".join(at.marked.split()), unchecked(why, ""), None, at, True)
        for at, why in document.unread
    ]
    return Report(
        job.path,
        sum(isinstance(piece, Formula) for piece in document.pieces),
        unread + [_placed(one, document) for one in sorted(findings, key=lambda one: one.line)],
        [replace(note, place=document.place(note.line)) for note in notes],
        files=document.files,
    )


def _placed(finding: Finding, document: Document) -> Finding:
    """The finding with its place in its file, and its remedy as that kind of file writes it."""
    judgement, fix = finding.judgement, finding.judgement.fix
    line = document.place(finding.line)
    place = document.place(finding.line, (fix.start, fix.end) if fix else finding.span)
    comment = "% chalkproof: {}" if is_tex(place.path) else "<!-- chalkproof: {} -->"
    remedy = judgement.remedy and comment.format(judgement.remedy)
    return replace(
        finding, line=line.line, judgement=replace(judgement, remedy=remedy), place=place
    )
