"""Zips as Canvas and Moodle name them, directories, and the limits on both."""

import zipfile

import pytest

from aiclab.cli import main
from aiclab.errors import AiclabError
from aiclab.grading import limits
from aiclab.grading.reporting.exports import escape_csv_formula
from aiclab.grading.submissions.collection import open_submissions
from aiclab.grading.submissions.submission import make_student_key
from tests.grading import harness, quiz

LAYOUTS = {
    "canvas": {
        "smithann_1234_90001_quiz.ipynb": "1234",
        "smithann_1234_90002_figure.png": "1234",
        "obrien-leebo_LATE_77_90003_quiz_2_final-1.ipynb": "77",
        "de_la_cruzana_88_90004_quiz (1).ipynb": "88",
        "wuli_99_text.html": "99",
    },
    "moodle": {
        "Zoë O'Neil_5001_assignsubmission_file_/quiz.ipynb": "5001",
        "Zoë O'Neil_5001_assignsubmission_onlinetext_/onlinetext.html": "5001",
        "Group 2_Li Wu_5002_assignsubmission_file/work/quiz.ipynb": "5002",
        "Participant_5003_assignsubmission_file_quiz_1_2_b.ipynb": "5003",
    },
    "one-on-moodle": {"Li Wu_5002_assignsubmission_file_/quiz.ipynb": "5002"},
    "zipped-directory": {"week 4/ann.ipynb": "ann", "week 4/bob/quiz.ipynb": "bob"},
    "zipped-on-windows": {"ann\\quiz.ipynb": "ann", "bob\\quiz.ipynb": "bob"},
    "one-student": {"ann/quiz.ipynb": "ann", "ann/quiz (1).ipynb": "ann"},
    "dates": {"ann_2027_01_quiz.ipynb": "ann_2027_01_quiz", "bo_2027_01_q.ipynb": "bo_2027_01_q"},
    "parent-references": {"../../ann.ipynb": "ann", "/bob/../quiz.ipynb": "bob"},
}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_is_assigned_to_its_student(tmp_path, layout):
    files = LAYOUTS[layout] | {"__MACOSX/._ann.ipynb": "", ".DS_Store": ""}
    with open_submissions(write_zip(tmp_path / "all.zip", files), "quiz", tmp_path) as download:
        owners = [(s.student, e.read_text(99)) for s in download.submissions for e in s.entries]
    assert sorted(owners) == sorted((student, student) for student in LAYOUTS[layout].values())
    assert not download.ignored_files


@pytest.mark.slow
def test_canvas_zip_is_graded_as_downloaded(tmp_path, course, capsys, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NOTEBOOK_BYTES", 100_000)
    inner = write_zip(
        tmp_path / "inner.zip", {"quiz/quiz.ipynb": quiz.StudentNotebook(course, "c").to_json()}
    )
    files = {
        "smithann_LATE_12_901_quiz-1.ipynb": quiz.StudentNotebook(course, "a").to_json(),
        "../../wuli_13_902_quiz.ipynb": quiz.StudentNotebook(course, "b").to_json() + " " * 100_000,
        "kimjo_14_903_work.zip": inner.read_bytes(),
    }
    (directory := tmp_path / "a/b").mkdir(parents=True)
    rows = quiz.grade_class(
        course, write_zip(directory / "submissions.zip", files), directory / "out? 5%20"
    )
    marks = {student: (row["auto_score"], row["status"]) for student, row in rows.items()}
    assert marks == {"12": ("7", "ok"), "13": ("", "failed"), "14": ("7", "ok")}
    assert "late" in rows["12"]["note"] and "over the limit" in rows["13"]["note"]
    output = capsys.readouterr().out
    assert "failed  13 (wuli)" in output and "Layout: Canvas" in output
    assert not list(tmp_path.rglob("wuli*"))
    assert {path.name for path in directory.iterdir()} == {"submissions.zip", "out? 5%20"}


def test_invalid_input_is_rejected_before_any_output(tmp_path, course, capsys, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 1000)
    (tmp_path / "cut.zip").write_bytes(b"PK")
    (tmp_path / "empty").mkdir()
    write_zip(tmp_path / "big.zip", {"ann.ipynb": "x" * 1001})
    reasons = {"big.zip": "limit", "cut.zip": "not a zip", "empty": "no submissions", "x": "is no"}
    for name, message in reasons.items():
        assert main(quiz.build_grade_arguments(course, tmp_path / name, tmp_path / "out")) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert (
        main(
            quiz.build_grade_arguments(
                course, quiz.StudentNotebook(course).save(tmp_path / "a.ipynb"), course
            )
        )
        == 2
    )
    assert not (course / ".gitignore").exists()


def test_nested_zip_is_read_unless_it_contains_a_class(tmp_path, course):
    notebook_json, assignment = (
        quiz.StudentNotebook(course).to_json(),
        harness.get_source("quiz", course).assignment,
    )
    inner_zip = write_zip(tmp_path / "once", {"quiz.ipynb": notebook_json}).read_bytes()
    (directory := tmp_path / "in").mkdir()
    write_zip(directory / "ann.zip", {"quiz.zip": inner_zip})
    write_zip(
        directory / "submissions.zip",
        {"al_1_91_quiz.ipynb": notebook_json, "bo_2_92_quiz.ipynb": notebook_json},
    )
    with open_submissions(directory, "quiz", tmp_path / "out") as download:
        ann, class_archive = download.submissions
        assert ann.select_notebook(assignment).answer_count == 5
        with pytest.raises(AiclabError, match="several students"):
            class_archive.select_notebook(assignment)


def test_symlink_to_the_solution_is_not_followed(tmp_path, course):
    (tmp_path / "ann.ipynb").symlink_to(course / "solutions/quiz/quiz.ipynb")
    with (
        open_submissions(tmp_path, "quiz", tmp_path / "out") as download,
        pytest.raises(AiclabError, match="link"),
    ):
        download.submissions[0].select_notebook(harness.get_source("quiz", course).assignment)


def test_student_keys_and_csv_fields_are_sanitized():
    names = ["..", "a b", "a_b", "a?b", "<x>", "é" * 300, "zoë@uni.ac.uk"]
    keys = [make_student_key(name) for name in names]
    assert len(set(keys)) == len(names) and keys[-1] == names[-1]
    assert not any(key.startswith(".") or set(key) & set("<>/? ") or len(key) > 70 for key in keys)
    assert escape_csv_formula("a;=1") == "a;'=1"
    assert [escape_csv_formula(text) for text in ("=1+1", "\t@x", "-2", "a=b")] == [
        "'=1+1",
        "'@x",
        "'-2",
        "a=b",
    ]
