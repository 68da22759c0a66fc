import pytest

from tests.grading import quiz


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """The quiz course. Tests that change its source notebook write their own."""
    return quiz.write_course(tmp_path_factory.mktemp("course"))
