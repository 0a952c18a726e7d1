"""Argora."""
