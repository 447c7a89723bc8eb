"""Whatever `show --format markdown` prints, `check` reads and accepts."""

import pytest

from derivations import book
from derivations.engine import Derivation, Mistake


@pytest.mark.parametrize("name", book.CHAPTERS)
def test_every_step_of_the_chapter_is_found_and_holds(report_on, name):
    chapter = book.load(name)
    chains = [entry for entry in chapter.entries.values() if isinstance(entry, Derivation)]
    report = report_on(chapter.export("markdown"))
    assert report.failures(strict=True) == []
    assert len(report.findings) == sum(len(c.steps) for c in chains if not isinstance(c, Mistake))
