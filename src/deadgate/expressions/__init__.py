"""The `${{ }}` language: parsing, values, and evaluation with unknowns."""
