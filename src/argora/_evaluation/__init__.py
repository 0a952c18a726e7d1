"""Measure a model against labelled data."""
