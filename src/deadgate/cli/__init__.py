"""The commands, and the one error boundary."""
