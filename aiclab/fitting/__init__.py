"""Numerical fitting of many submodels of one design at once."""
