"""What known tools and actions do, as data."""
