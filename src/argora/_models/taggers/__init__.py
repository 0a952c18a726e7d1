"""The networks that mark claims and premises."""
