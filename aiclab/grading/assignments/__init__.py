"""Assignments: the source notebook with its solutions, and the manifest of its release."""
