"""What the user and the repository say: configuration, required checks, ignores and baselines."""
