"""The rules. Each puts a short question to the simulator and returns findings as data."""
