"""The public functions and result classes."""
