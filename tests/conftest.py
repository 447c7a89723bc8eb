import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive", action="store_true", help="try every mutant, and many more random claims"
    )


@pytest.fixture
def exhaustive(request):
    return request.config.getoption("--exhaustive")
