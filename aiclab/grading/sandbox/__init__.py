"""Kernels that run student code in isolation: `client` in the grader, `server` in a subprocess."""
