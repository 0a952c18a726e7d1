"""Turn texts into vectors, and keep those."""
