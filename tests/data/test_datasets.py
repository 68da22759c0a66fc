"""The bundled data sets, and the download and fallback of the Snotel file."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import aiclab
from aiclab.data import DATASET_NAMES, snotel


@pytest.mark.filterwarnings("ignore:Snotel")
@pytest.mark.parametrize("name", DATASET_NAMES)
def test_description_lists_every_column(name):
    description = aiclab.describe(name)
    missing = {column for column in aiclab.load(name) if f"`{column}`" not in description}
    assert missing <= {"x2", "x3", "y2", "y3"}  # described as ranges


@pytest.mark.parametrize("name", DATASET_NAMES)
def test_load_docstring_lists_dataset(name):
    assert f'"{name}"' in aiclab.load.__doc__


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """Serve a mock Snotel file from a loopback server, and yield the file's path."""
    content = b"ID,Station,Snow.Depth\n1,First ,3\n2, Second,4\n"
    (tmp_path / "snotel_s.csv").write_bytes(content)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(snotel, "URL", f"http://127.0.0.1:{server.server_port}/snotel_s.csv")
    monkeypatch.setattr(snotel, "SHA256", hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(snotel, "DOWNLOAD_TIMEOUT_SECONDS", 60)
    monkeypatch.setenv("AICLAB_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("AICLAB_OFFLINE")
    yield tmp_path / "snotel_s.csv"
    server.shutdown()
    server.server_close()


@pytest.mark.filterwarnings("error::aiclab.errors.AiclabWarning")
def test_snotel_download_is_cached(served_file, monkeypatch, capsys):
    assert aiclab.load("snotel").to_dict() == {"Snow.Depth": {"First": 3, "Second": 4}}
    served_file.unlink()
    monkeypatch.setenv("AICLAB_OFFLINE", "1")
    assert len(aiclab.load("snotel")) == 2
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("failure", ["offline", "not found", "checksum mismatch", "timeout"])
def test_unavailable_snotel_returns_standin_with_warning(failure, served_file, monkeypatch):
    load_finished = threading.Event()
    if failure == "offline":
        monkeypatch.setenv("AICLAB_OFFLINE", "1")
    elif failure == "not found":
        served_file.unlink()
    elif failure == "checksum mismatch":
        served_file.write_text("ID,Station\n")
    else:
        monkeypatch.setattr(snotel, "DOWNLOAD_TIMEOUT_SECONDS", 0.05)
        monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda _: load_finished.wait(60))
    with pytest.warns(aiclab.AiclabWarning) as records:
        sites = aiclab.load("snotel")
    load_finished.set()
    assert (len(sites), sites.attrs["synthetic"]) == (25, True)
    (record,) = records
    (line,) = str(record.message).splitlines()
    assert "synthetic stand-in" in line
