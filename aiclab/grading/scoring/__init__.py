"""Execution of an aligned submission, and the scores and notes that result."""
