"""Canvas exports and Moodle worksheets: reading, matching, and the files that go back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab import AiclabError
from aiclab.grading.lms.entries import Origin
from aiclab.grading.lms.roster_file import read_roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 12 (40),Homework #2: AIC (41),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,25.00,(read only)
"Müller, Zoë",101,0023,zm1,A,9.00,,90
"Li, Bo",102,0024,bl2,A,8.00,17.00,80
"Roy, Cy",103,0025,cr3,A,,EX,
"Student, Test",999,,f00,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 12,Zoë Müller,zm1@example.org,Submitted for grading - 2 hours 5 mins late,Otters,,\
25.00,Yes,"Friday, 2 October 2026, 2:05 AM",-,
Participant 13,Bo Li,bl2@example.org,No submission,Otters,17.00,25.00,Yes,-,\
"Friday, 9 October 2026, 9:00 AM",- see me
Participant 14,Cy Roy,cr3@example.org,No submission,Herons,,25.00,Yes,-,-,
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);Zuletzt geändert
Teilnehmer/in12;Zoë Müller;Abgegeben;;25,00;Freitag, 2. Oktober 2026, 02:05;-
Teilnehmer/in13;Bo Li;Keine Abgabe;;25,00;-;-
"""


def load_roster(directory, text, encoding="utf-8", name="hw2", column=None):
    (path := directory / "roster.csv").write_text(text, encoding=encoding, newline="")
    return read_roster(path, name, column)


def find_ids(roster, system, student, name=""):
    return sorted(e.lms_id for e in roster.find_enrollments(Origin(system, student, "", name)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_canvas_upload_has_only_finished_totals(tmp_path, encoding, newline):
    roster = load_roster(tmp_path, CANVAS.replace("\n", newline), encoding)
    assert roster.build_upload_rows({"101": 22.5, "103": 3}) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework #2: AIC (41)"],
        ["    Points Possible", "", "", "", "", "25.00"],
        ["Müller, Zoë", "101", "0023", "zm1", "A", "22.5"],
    ]


def test_canvas_column_must_be_unambiguous(tmp_path):
    with pytest.raises(AiclabError, match=r"--column.*'Homework 12 \(40\)'"):
        load_roster(tmp_path, CANVAS, name="hw1")
    assert load_roster(tmp_path, CANVAS, name="hw1", column="Homework 12").max_grade == "10.00"


def test_plain_file_names_match_any_roster_identifier(tmp_path):
    roster = load_roster(tmp_path, CANVAS)
    students = ["23", "ZM1", "101", "nobody"]
    assert [find_ids(roster, "plain", student) for student in students] == [["101"]] * 3 + [[]]
    assert find_ids(roster, "Canvas", "23") == []


def test_canvas_feedback_name_starts_with_the_user_and_file_ids(tmp_path):
    roster = load_roster(tmp_path, CANVAS)
    origin = Origin("Canvas", "101", "", name="team_1", file_id="9001")
    assert roster.make_feedback_name(roster.enrollments[0], [origin]) == "team_101_9001_"


def test_moodle_upload_leaves_unfinished_totals_empty(tmp_path):
    roster = load_roster(tmp_path, MOODLE)
    header, *rows = roster.build_upload_rows({"12": 26})
    assert [row[header.index("Grade")] for row in rows] == ["25", "", ""]
    assert (rows[1][0], rows[1][-1]) == ("Participant 13", "- see me")
    late, absent, _ = roster.enrollments
    assert (late.lateness, late.submitted_at) == (
        "2 hours 5 mins",
        "Friday, 2 October 2026, 2:05 AM",
    )
    assert (absent.lateness, absent.submitted_at) == ("", "")


def test_moodle_group_id_is_not_taken_for_a_participant(tmp_path):
    roster = load_roster(tmp_path, MOODLE)
    assert find_ids(roster, "Moodle", "14", "Otters") == ["12", "13"]
    assert find_ids(roster, "Moodle", "14", "Unknown Team") == []
    assert find_ids(roster, "Moodle", "12", "Zoe Muller") == ["12"]
    assert find_ids(roster, "Moodle", "14", "Participant") == ["14"]


def test_translated_moodle_worksheet_keeps_its_decimal_comma(tmp_path):
    roster = load_roster(tmp_path, GERMAN_MOODLE)
    assert [row[3] for row in roster.build_upload_rows({"12": 20.5})] == ["Bewertung", "20,5", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a class list"),
        ("name,email,id\nBo,b@c,1\n", "not a class list"),
        (CANVAS + CANVAS.splitlines()[4], "2 rows with the ID '102'"),
    ],
    ids=["empty", "other", "duplicate"],
)
def test_invalid_roster_is_refused(tmp_path, text, message):
    with pytest.raises(AiclabError, match=message):
        load_roster(tmp_path, text)


@given(
    st.sampled_from([CANVAS, MOODLE]), st.integers(0, 400), st.integers(0, 60), st.text(',;"\n1a')
)
def test_damaged_roster_is_read_or_refused(tmp_path_factory, text, start, length, insertion):
    damaged = text[:start] + insertion + text[start + length :]
    try:
        roster = load_roster(tmp_path_factory.getbasetemp(), damaged)
    except AiclabError as error:
        assert "--" in str(error) or "worksheet" in str(error)
    else:
        assert len({len(row) for row in roster.build_upload_rows({"101": 1, "12": 1})}) == 1
