from aiclab import progress


def test_progress_bar_appears_only_after_delay(monkeypatch, capsys):
    assert list(progress.track_progress(range(3), "Fitting")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DISPLAY_DELAY_SECONDS", -1)
    assert list(progress.track_progress(range(3), "Fitting")) == [0, 1, 2]
    assert "Fitting" in capsys.readouterr().err
