"""Layout detection: generated classes in each LMS's layout, then single cases and refusals."""

import io
import json
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from aiclab.grading.lms.brightspace import parse_time
from aiclab.grading.lms.entries import AmbiguousLayoutError, Entry
from aiclab.grading.submissions.collection import read_download

NAMES = [
    *("Smith, Ann", "Smith, Ann", "O'Neil-Lee, Zoë", "de_la_Cruz, Ana", "李 雷", "Late, Bo"),
    *("Anon", "Núñez - Ruiz, José", "Ford, Henry 3", "Teamer, Al", "Ng, X.", "Иванов Иван"),
]
FILE_NAMES = [
    *("hw2.ipynb", "hw2 (1).ipynb", "20231234_hw2.ipynb", "2_final.ipynb", "2026_10_01_hw2.ipynb"),
    *("LATE_hw2.ipynb", "my - work.ipynb", "hw2_attempt_2.ipynb", "work.zip", "HW2.IPYNB.txt"),
    *("stat_301_20231234_hw2.ipynb", "Untitled.ipynb", "anon_aB3xZ_1_hw2.ipynb"),
]
WRAPPERS = ["", "", "submissions/", "STAT 301 - hw2/", "Downloads/stat_301_2026_fall/"]
START = datetime(2026, 10, 1, 0, 5)


def read_files(files, stem="download"):
    """Read a download of `files`: a list of paths, or a dict from path to content."""
    contents = files if isinstance(files, dict) else dict.fromkeys(files, "")
    entries = [
        Entry(tuple(path.split("/")), lambda text=text: io.BytesIO(text.encode()))
        for path, text in sorted(contents.items())
    ]
    return read_download(entries, "hw2", Path(f"{stem}.zip"))


def get_students(files, stem="download"):
    return [submission.student for submission in read_files(files, stem).submissions]


def make_notebook(typed_id):
    cell = {"cell_type": "code", "id": "student-id", "source": f'student_id = "{typed_id}"'}
    return json.dumps({"cells": [cell]})


# Each generator yields (path, content). A file to be graded has the content `OWNER student`.


def generate_canvas(rng, students, get_prefix=None):
    file_id = rng.choice([200_000, 87_654_321])
    for index, (name, number) in enumerate(students):
        late = rng.choice(["", "LATE_"])
        name = re.sub(r"\W", "", name.lower())
        prefix, student = get_prefix(index, late, number) if get_prefix else (None, number)
        prefix = prefix or f"{name}_{late}{number}"
        if index and rng.random() < 0.1:
            yield f"{prefix}_text.html", f"OWNER {student}"
            continue
        for file_name in [rng.choice(FILE_NAMES), *rng.sample(["1_a.png", "b.pdf"], index % 3)]:
            file_id += rng.randint(1, 300)
            yield f"{prefix}_{file_id}_{file_name}", f"OWNER {student}"


def generate_canvas_groups(rng, students):
    template = rng.choice(["team_{}", "team{}", "project_group_{}", "{}"])
    return generate_canvas(
        rng,
        students,
        lambda index, late, user: (f"{template.format(index + 1)}_{late}{user}", user),
    )


def generate_canvas_anonymous(rng, students):
    def get_prefix(index, late, number):
        anonymous_id = "".join(rng.choices("aB3xZ9Qw01", k=3)) + f"{index:02}"
        return f"{late}anon_{anonymous_id}", anonymous_id

    return generate_canvas(rng, students, get_prefix)


def generate_moodle(rng, students):
    separator = rng.choice(["/", "_/", "_", "/sub/"])
    template = rng.choice(["{}", "Participant", "Group A-{}"])
    for name, number in students:
        prefix = f"{template.format(name.replace('_', ' '))}_{number}_assignsubmission"
        yield f"{prefix}_file{separator}{rng.choice(FILE_NAMES)}", f"OWNER {number}"
        if rng.random() < 0.3:
            yield f"{prefix}_onlinetext{separator}onlinetext.html", f"OWNER {number}"


def generate_moodle_groups(rng, students):
    for index, (_, number) in enumerate(students):
        name = rng.choice([f"Group {index}", f"Team-{index}", "Team Rocket"])
        path = f"{name}_{number}_assignsubmission_file/{rng.choice(FILE_NAMES)}"
        yield path, f"OWNER group {number}"
    if rng.random() < 0.5:
        yield "Default group_assignsubmission_file/hw2.ipynb", "OWNER Default group"


def generate_attempt_times(rng):
    minutes = sorted(rng.sample(range(200_000), rng.randint(1, 3)))
    return [(START + timedelta(minutes=m), m == minutes[-1]) for m in minutes]


def generate_blackboard(rng, students):
    title = rng.choice(["HW_2", "hw_2", "Homework 2", "stat_301_2026_hw2"])
    for name, number in students:
        username = rng.choice([number, f"s_{number}", f"a{number}_smith"])
        for time, is_latest in generate_attempt_times(rng):
            prefix = f"{title}_{username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
            yield f"{prefix}.txt", f"Name: {name} ({username})\r\nAssignment: {title}\r\n"
            yield f"{prefix}_{rng.choice(FILE_NAMES)}", f"OWNER {username}" if is_latest else "OLD"


def generate_brightspace(rng, students):
    separator = rng.choice([" - ", "/"])
    yield "index.html", ""
    for name, number in students:
        for time, is_latest in generate_attempt_times(rng):
            clock = f"{time.hour % 12 or 12}{time:%M %p}"
            prefix = f"{number}-4567 - {name} - {time:%b} {time.day}, {time.year} {clock}"
            content = f"OWNER {number}" if is_latest else "OLD"
            yield f"{prefix}{separator}{rng.choice(FILE_NAMES)}", content


def generate_gradescope(rng, students):
    records = {}
    for index, (name, number) in enumerate(students):
        sid, email = rng.choice([f"00{number}", None]), f"u{number}@example.edu"
        submitter = {":name": name, ":email": email} | ({":sid": sid} if sid else {})
        records[f"submission_{700_000 + index}"] = {":submitters": [submitter]}
        yield f"submission_{700_000 + index}/{rng.choice(FILE_NAMES)}", f"OWNER {sid or email}"
    yield "submission_metadata.yml", yaml.safe_dump(records)


def generate_exchange(rng, students):
    for _, number in students:
        for assignment in {"hw2", rng.choice(["hw1", "hw2", "hw20"])}:
            content = f"OWNER u{number}" if assignment == "hw2" else "OLD"
            yield f"u{number}/{assignment}/{rng.choice(FILE_NAMES)}", content
            yield f"u{number}/{assignment}/timestamp.txt", "2027-01-09 12:39:31.470295 UTC"


def generate_plain(rng, students):
    template = rng.choice(["{0}", "hw2_{0}", "{1} {0}", "s{0}_2027_10_hw2"])
    for name, number in students:
        student = template.format(number, name)
        suffix = rng.choice([".ipynb", ".zip", "/hw2.ipynb", "/hw2/hw2 (1).ipynb"])
        yield student + suffix, f"OWNER {student}"


GENERATORS = {
    generate_canvas: "Canvas",
    generate_canvas_groups: "Canvas",
    generate_canvas_anonymous: "Canvas",
    generate_moodle: "Moodle",
    generate_moodle_groups: "Moodle",
    generate_blackboard: "Blackboard",
    generate_brightspace: "Brightspace",
    generate_gradescope: "Gradescope",
    generate_exchange: "nbgrader",
    generate_plain: "plain files",
}


@pytest.mark.slow
@pytest.mark.parametrize("generate", GENERATORS)
def test_generated_class_is_never_merged_or_misnamed(generate):
    for seed in range(200):
        rng = random.Random(seed)
        numbers = rng.sample(rng.choice([range(1000, 9999), range(20_230_000, 20_239_999)]), 30)
        students = [(rng.choice(NAMES), str(n)) for n in numbers[: rng.choice([1, 2, 3, 30])]]
        wrapper = rng.choice(WRAPPERS)
        if generate is generate_plain and len(students) == 1:
            wrapper = rng.choice(WRAPPERS[:3])  # Any other name could be the student's own.
        files = {wrapper + path: content for path, content in generate(rng, students)}
        download = read_files(files)
        actual = [
            (f"OWNER {submission.student}", content)
            for submission in download.submissions
            for entry in submission.entries
            if (content := entry.read_text(200)).startswith(("OWNER", "OLD"))
        ]
        expected = [(text, text) for text in files.values() if text.startswith("OWNER")]
        assert sorted(actual) == sorted(expected), (seed, list(files))
        assert len({s.student_key for s in download.submissions}) == len(set(expected)), seed
        assert (download.layout.system, download.ignored_files) == (GENERATORS[generate], [])


ATTEMPT = "attempt_2026-10-01-23-10-05_hw2.ipynb"
CASES = [
    (["team_1_1234_9001_hw2.ipynb"], ["1234"]),
    (["team_1_LATE_1234_9001_hw2.ipynb", "team_2_1235_text.html"], ["1234", "1235"]),
    (["red_1_1234_9001_hw2.ipynb", "red_2_1235_9002_hw2.ipynb"], ["1234", "1235"]),
    (["al_7_9001_20231234_hw2.ipynb", "bo_8_9002_hw2.ipynb"], ["7", "8"]),
    (["al_1234_9001_20231234_hw2.ipynb", "al_1234_9002_hw2-1.ipynb"], ["1234"]),
    (["anon_aB3xZ_9001_20231234_hw2.ipynb"], ["aB3xZ"]),
    (["al_11_901_hw2.ipynb", "bo_12_902_hw2.ipynb", "cy.ipynb"], ["11", "12", "cy"]),
    (["al_11_901_hw2.ipynb", "bo.ipynb", "cy.ipynb"], ["al_11_901_hw2", "bo", "cy"]),
    (["al_301_2027_hw2.ipynb", "bo_301_2027_hw2.ipynb"], ["al_301_2027_hw2", "bo_301_2027_hw2"]),
    ([f"HW_2_20231234_{ATTEMPT}"], ["20231234"]),
    ([f"HW_2_al_smith_{ATTEMPT}", f"HW_2_bo_smith_{ATTEMPT}"], ["al_smith", "bo_smith"]),
    (["x/Al_5_assignsubmission_file/hw2.ipynb", "x/bo.ipynb", "x/cy.zip"], ["5", "bo", "cy"]),
    (["a/Al_5_assignsubmission_file/x.ipynb", "b/Bo_6_assignsubmission_file/x.ipynb"], ["5", "6"]),
    (["submissions/hw2_ann.ipynb", "submissions/hw2_bo.ipynb"], ["hw2_ann", "hw2_bo"]),
    (["download/ann.ipynb"], ["ann"]),
    (["ann/hw2.ipynb", "ann/hw2-Copy1.ipynb", "ann/draft.ipynb", "ann/plots.ipynb"], ["ann"]),
    (["ann/hw2/analysis.ipynb"], ["ann"]),
    (["ann/hw1/hw1.ipynb", "ann/hw2/hw2.ipynb"], ["ann"]),
    (["ann/hw2_2026_10_final.ipynb"], ["ann"]),
    (["ann/a.ipynb", "ann/b.ipynb", "bo/hw2.ipynb"], ["ann", "bo"]),
]


@pytest.mark.parametrize(("files", "expected"), CASES)
def test_students_are_identified(files, expected):
    assert get_students(files) == expected


REFUSALS = [
    (["stat_301_20231234_hw2.ipynb", "stat_301_20235678_hw2.ipynb"], "one Canvas user, 301"),
    (["stat_301_20231234_hw2.ipynb", "stat_301_20235678_final.ipynb"], "one Canvas user, 301"),
    (["red_1_1234_9001_hw2.ipynb"], "user 1 or 1234"),
    (["al_11_901_hw2.ipynb", "bo.ipynb"], "bo.ipynb is not"),
    (["al_11_901_hw2.ipynb", "Bo_5_assignsubmission_file/hw2.ipynb"], "Moodle, but"),
    ([f"HW1_al_{ATTEMPT}", f"HW2_al_{ATTEMPT}"], "different Blackboard assignments"),
    ([f"5-{n} - Al - Oct 1, 2026 110 PM - hw2.ipynb" for n in (7, 8)], "more than one Brightspace"),
    (["submission_700001/hw2.ipynb"], "no readable submission_metadata.yml"),
    (["hw2.ipynb", "hw2(1).ipynb"], "do not name their students"),
    (["section 1/al.ipynb", "section 1/bo.ipynb", "section 2/cy.ipynb"], "several students"),
    (
        {"am/al.ipynb": make_notebook(1), "am/bo.ipynb": make_notebook(2), "pm/cy.ipynb": ""},
        "am holds the work of several students",
    ),
    ({"x/a.ipynb": make_notebook(1), "x/b.ipynb": make_notebook(1)}, "or a class's"),
]


@pytest.mark.parametrize(("files", "reason"), REFUSALS)
def test_ambiguous_download_is_refused_with_naming_advice(files, reason):
    with pytest.raises(AmbiguousLayoutError, match=rf"{reason}.*STUDENT\.ipynb"):
        read_files(files)


def test_canvas_origin_keeps_file_id_and_lateness():
    [submission] = read_files([name := "LATE_anon_Qw9Er_9002_hw2.ipynb"]).submissions
    origin = submission.origin
    assert (origin.student, origin.file_id, origin.entry_name) == ("Qw9Er", "9002", name)
    assert submission.is_late


def test_moodle_group_is_labelled_and_keeps_its_gradebook_key():
    download = read_files(["Group A_12_assignsubmission_file/hw2.ipynb"])
    assert [(s.student, s.student_key) for s in download.submissions] == [("group 12", "12")]
    assert "participant" not in download.description


def test_later_attempt_without_notebook_is_flagged():
    files = [f"HW_al_{ATTEMPT}", "HW_al_attempt_2026-10-02-08-00-00_report.pdf"]
    [submission] = read_files(files).submissions
    assert [entry.name for entry in submission.entries] == files[:1]
    assert [note.needs_review for note in submission.notes] == [True]


def test_gradescope_group_has_every_member_and_the_time():
    metadata = (
        "submission_1:\n  :created_at: 2026-10-01 23:10:05.500000000 Z\n  :submitters:\n"
        "  - {':name': Bo, ':sid': 012}\n  - {':name': Al, ':sid': 011}\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_1/hw2.ipynb": ""}
    [submission] = read_files(files).submissions
    assert (submission.student, submission.student_name) == ("011+012", "Bo, Al")
    assert submission.origin.submitted_at == datetime(2026, 10, 1, 23, 10, 5, 500_000, UTC)


@pytest.mark.parametrize("text", ["Sept. 1, 2026 110 PM", "1 September 2026 1310"])
def test_brightspace_time_is_parsed(text):
    assert parse_time(text) == datetime(2026, 9, 1, 13, 10)
