"""Finds GitHub Actions checks that cannot fail."""

__version__ = "0.1.1"
