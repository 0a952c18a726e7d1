"""Take out of a result what must not be shown to others."""
