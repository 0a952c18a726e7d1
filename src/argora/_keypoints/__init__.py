"""Discover key points, match answers to them, and count."""
