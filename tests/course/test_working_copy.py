"""Updates of a student's working copy."""

import json
from pathlib import Path

import pytest

from aiclab import AiclabError
from aiclab.course import lab, working_copy
from aiclab.course.handout import Handout, list_files
from aiclab.course.working_copy import UpdateResult, update_working_copy
from aiclab.grading.submissions.lookup import list_search_directories
from aiclab.resources import MATERIALS_DIRECTORY

LESSON, NOTEBOOK, DATA = "notebooks/a", "exercises/hw2/hw2.ipynb", "exercises/hw2/data.csv"


def read_tree(directory):
    return {name: path.read_bytes() for name, path in list_files(directory).items()}


def test_public_update_preserves_modified_files(tmp_path, monkeypatch):
    source, directory = tmp_path / "source/notebooks", tmp_path / "copy"
    source.mkdir(parents=True)
    monkeypatch.setattr(working_copy, "MATERIALS_DIRECTORY", source.parent)
    for name in "abc":
        (source / name).write_text("first")
    update_working_copy(directory)
    for name in "ab":
        (directory / "notebooks" / name).write_text("my work")
    assert update_working_copy(directory) == UpdateResult()
    for name in "bcd":
        (source / name).write_text("second")
    expected = UpdateResult(["notebooks/d"], ["notebooks/c"], ["notebooks/b"])
    assert update_working_copy(directory) == expected
    assert list(read_tree(directory).values()) == [b"my work", b"my work", b"second", b"second"]
    (directory / "notebooks/b").rename(directory / "mine")
    assert update_working_copy(directory) == UpdateResult(["notebooks/b"])


def test_manifest_upgrades_version_1_and_rejects_future_versions(tmp_path):
    update_working_copy(tmp_path)
    (tmp_path / lab.START_PAGE).write_text("my work")
    manifest_path = tmp_path / working_copy.COPY_MANIFEST_NAME
    manifest_path.write_text(json.dumps({lab.START_PAGE: "an earlier hash"}))
    assert update_working_copy(tmp_path) == UpdateResult(outdated=[lab.START_PAGE])
    manifest = json.loads(manifest_path.read_bytes())
    assert (manifest["schema_version"], manifest["files"][lab.START_PAGE]) == (2, "an earlier hash")
    manifest_path.write_text('{"schema_version": 99}')
    with pytest.raises(AiclabError, match="Upgrade aiclab"):
        update_working_copy(tmp_path)


def test_checkout_is_rejected():
    with pytest.raises(AiclabError, match="master files"):
        update_working_copy(MATERIALS_DIRECTORY)


def test_handout_replaces_public_course_and_backs_up_work(tmp_path):
    update_working_copy(tmp_path)
    files = {NOTEBOOK: b"theirs", lab.START_PAGE: (tmp_path / lab.START_PAGE).read_bytes()}
    work = [NOTEBOOK, "exercises/hw5/notes.txt", lab.START_PAGE, "notebooks/mine.ipynb"]
    for name in work:
        (tmp_path / name).write_text("my work")
    result = update_working_copy(tmp_path, Handout(files, 1))
    assert list(result.moved) == ["exercises/hw2", "exercises/hw5"]
    update_working_copy(tmp_path)
    tree = read_tree(tmp_path)
    assert {name: data for name, data in tree.items() if not name.startswith("previous")} == {
        NOTEBOOK: b"theirs",
        lab.START_PAGE: b"my work",
        "notebooks/mine.ipynb": b"my work",
    }
    assert [tree[f"previous-work/{name}"] for name in work[:2]] == [b"my work"] * 2


def test_modified_notebook_keeps_its_data_until_renamed(tmp_path):
    update_working_copy(tmp_path, Handout({NOTEBOOK: b"1", DATA: b"1", LESSON: b"1"}, 1))
    (tmp_path / NOTEBOOK).write_text("my work")
    correction = Handout({NOTEBOOK: b"2", DATA: b"2", LESSON: b"2"}, 2)
    assert update_working_copy(tmp_path, correction) == UpdateResult([], [LESSON], [NOTEBOOK])
    assert read_tree(tmp_path) == {NOTEBOOK: b"my work", DATA: b"1", LESSON: b"2"}
    (tmp_path / NOTEBOOK).rename(tmp_path / "mine")
    assert update_working_copy(tmp_path, correction) == UpdateResult([NOTEBOOK], [DATA])


def test_earlier_handout_adds_but_does_not_revert(tmp_path):
    update_working_copy(tmp_path, Handout({LESSON: b"2"}, 2))
    update_working_copy(tmp_path, Handout({LESSON: b"1", NOTEBOOK: b"1"}, 1))
    assert read_tree(tmp_path) == {LESSON: b"2", NOTEBOOK: b"1"}


def test_handout_is_not_written_through_symlinks(tmp_path):
    directory, outside = tmp_path / "copy", tmp_path / "outside"
    (directory / "notebooks").mkdir(parents=True)
    outside.mkdir()
    (directory / "exercises").symlink_to(outside)
    (directory / LESSON).symlink_to(outside / "missing")
    with pytest.raises(AiclabError, match="symbolic link"):
        update_working_copy(directory, Handout({NOTEBOOK: b"1"}, 1))
    assert update_working_copy(directory, Handout({LESSON: b"1"}, 1)).outdated == [LESSON]
    assert not list(outside.iterdir())


def test_check_ignores_public_assignments_from_the_checkout(tmp_path, monkeypatch):
    update_working_copy(tmp_path, Handout({NOTEBOOK: b"1", "exercises/hw2/record.json": b"1"}, 1))
    monkeypatch.chdir(MATERIALS_DIRECTORY)
    monkeypatch.setattr(lab, "find_working_copy", lambda: tmp_path)
    assert list_search_directories(tmp_path / "a.ipynb") == [tmp_path, tmp_path / "exercises/hw2"]
    for name in (NOTEBOOK, "exercises/hw5/hw5.ipynb"):
        assert lab.resolve_notebook_path(Path(name)) == tmp_path / name


def test_link_is_text_until_its_assignment_is_handed_out(tmp_path, capsys):
    link = b"[hw2](../exercises/hw2/hw2.ipynb)"
    lessons = {"notebooks/a.ipynb": link, "notebooks/b.ipynb": link}
    update_working_copy(tmp_path, Handout(lessons, 1))
    assert (tmp_path / "notebooks/a.ipynb").read_bytes() == b"hw2 (handed out separately)"
    (tmp_path / "notebooks/b.ipynb").write_text("my work")
    result = update_working_copy(tmp_path, Handout(lessons | {NOTEBOOK: b"", DATA: b""}, 2))
    assert result == UpdateResult([NOTEBOOK, DATA], ["notebooks/a.ipynb"])
    assert update_working_copy(tmp_path, Handout(lessons, 3)) == UpdateResult()
    assert (tmp_path / "notebooks/a.ipynb").read_bytes() == link
    lab.print_update_result(tmp_path, result)
    assert f"New assignments:\n  {NOTEBOOK}\nUpdated" in capsys.readouterr().out
