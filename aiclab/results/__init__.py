"""The results that users hold: `Model`, `Ranking` and `Path`."""
