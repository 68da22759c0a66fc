"""The arguments of `aiclab lab`."""

from aiclab.cli import main


def test_lab_forwards_unknown_options(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr("aiclab.course.lab.open_course", lambda *arguments: calls.append(arguments))
    main(["lab", "--port", "9000"])
    main(["lab", "mine", "--no-browser"])
    actual = [(directory.name, options) for directory, options in calls]
    assert actual == [("aiclab-course", ["--port", "9000"]), ("mine", ["--no-browser"])]
