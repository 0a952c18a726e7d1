"""Read documents as text."""
