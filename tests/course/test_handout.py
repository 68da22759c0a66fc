"""Validation of an untrusted hand-out."""

import ntpath
import posixpath
import stat
from zipfile import ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab import AiclabError
from aiclab.course import handout


def write_zip(path, *entries, manifest='{"schema_version": 1, "created_at": 1}'):
    with ZipFile(path, "w") as archive:
        archive.writestr(handout.MANIFEST_NAME, manifest)
        for entry in entries:
            archive.writestr(entry, "content")
    return path


@pytest.mark.parametrize(
    "name",
    [
        "/notebooks/a",
        "../a",
        "notebooks/../../a",
        "notebooks/..\\..\\a",
        "C:/notebooks/a",
        "notebooks/C:a",
        "notebooks/NUL.txt",
        "notebooks/.. /a",
        "jupyter_server_config.py",
        "notebooks/Jupyter_Server_Config.json",
        "notebooks/.jupyter/a",
        "exercises/hw1/nbgrader_config.py",
        "exercises/hw1/sitecustomize.py",
        "exercises/hw1/a.pth",
        "notebooks/random.py",
        "notebooks/ipykernel_launcher.py",
        "notebooks/aiclab/__init__.py",
        "notebooks/VALID",
        "notebooks/valid/a",
    ],
)
def test_unsafe_entry_is_rejected(tmp_path, name):
    with pytest.raises(AiclabError, match="Nothing was written"):
        handout.read_handout(write_zip(tmp_path / "a.zip", "notebooks/valid", name))


@given(st.lists(st.sampled_from(["/", "\\", "..", ".", "a", "C:", " "]), max_size=6).map("".join))
def test_accepted_path_is_already_normalized(suffix):
    name = f"notebooks/{suffix}"
    is_normalized = posixpath.normpath(name) == name == ntpath.normpath(name).replace("\\", "/")
    assert is_normalized or handout.get_rejection_reason(name)


def test_symlink_entry_is_rejected(tmp_path):
    entry = ZipInfo("notebooks/link")
    entry.external_attr = stat.S_IFLNK << 16
    with pytest.raises(AiclabError, match="symbolic link"):
        handout.read_handout(write_zip(tmp_path / "a.zip", entry))


@pytest.mark.parametrize("limit", ["MAX_TOTAL_BYTES", "MAX_FILE_COUNT"])
def test_size_is_limited(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(handout, limit, 1)
    with pytest.raises(AiclabError, match="limits of a hand-out"):
        handout.read_handout(write_zip(tmp_path / "a.zip", "notebooks/a"))


@pytest.mark.parametrize(
    ("manifest", "message"), [('{"schema_version": 2}', "Upgrade aiclab"), ("[]", "corrupt")]
)
def test_invalid_manifest_is_rejected(tmp_path, manifest, message):
    with pytest.raises(AiclabError, match=message):
        handout.read_handout(write_zip(tmp_path / "a.zip", manifest=manifest))


def test_truncated_zip_is_rejected(tmp_path):
    path = write_zip(tmp_path / "a.zip")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(AiclabError, match="Download it again"):
        handout.read_handout(path)


def test_extracted_handout_equals_the_zip(tmp_path):
    expected = handout.Handout({"exercises/hw1/hw1_helpers.py": b"a", "notebooks/é.csv": b""}, 1.5)
    handout.write_handout(expected, tmp_path / "a.zip")
    with ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "a")
    assert [handout.read_handout(tmp_path / name) for name in ("a.zip", "a")] == [expected] * 2
