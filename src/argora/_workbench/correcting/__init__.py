"""Correct mined documents in the workbench, and export them to train a tagger."""
