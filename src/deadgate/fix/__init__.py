"""Edits that are applied only once simulating the result shows them to be right."""
