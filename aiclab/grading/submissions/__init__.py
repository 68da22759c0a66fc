"""Collect submitted notebooks and align their cells with the release."""
