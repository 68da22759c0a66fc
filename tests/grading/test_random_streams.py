"""Per-student random streams."""

from hypothesis import given
from hypothesis import strategies as st

from aiclab.course.homework import student_rng


@given(st.text("abcXYZ0123-", min_size=1))
def test_student_rng_ignores_case_and_whitespace(text):
    def draw_number(student_id, purpose="hw"):
        return student_rng(student_id, purpose).random()

    assert draw_number(text) == draw_number(" ".join(text.swapcase()) + "\u00a0\u200b")
    assert len({draw_number(text), draw_number(text + "1"), draw_number(text, "other")}) == 3


def test_student_rng_treats_integer_id_as_its_digits():
    assert student_rng(1234, "hw").random() == student_rng("１２ 34", "hw").random()
