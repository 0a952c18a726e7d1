"""Score passages against key points."""
