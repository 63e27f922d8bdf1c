"""Short Python programs."""
