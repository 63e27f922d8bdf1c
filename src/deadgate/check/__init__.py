"""Runs the rules over files and repositories, and settles which findings stand."""
