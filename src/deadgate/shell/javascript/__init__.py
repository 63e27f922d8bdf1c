"""Short github-script programs."""
