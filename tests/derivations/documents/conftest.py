import pytest

from derivations.documents.checker import check_file
from derivations.documents.errors import FAULT


@pytest.fixture(scope="session")
def report_on(tmp_path_factory):
    """The report on a document with this text. A fault in the checker fails the test."""
    folder = tmp_path_factory.mktemp("documents")

    def report_on(text, name="notes.md"):
        path = folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        report = check_file(path)
        assert not [found for found in report.findings if FAULT in found.judgement.detail]
        return report

    return report_on


@pytest.fixture(scope="session")
def judgements(report_on):
    return lambda *document: [found.judgement for found in report_on(*document).findings]


@pytest.fixture(scope="session")
def verdicts(judgements):
    return lambda *document: [str(judgement.verdict) for judgement in judgements(*document)]
