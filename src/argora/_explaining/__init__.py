"""Weigh the words of a text by what they do to a score."""
