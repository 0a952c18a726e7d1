"""Learn what an analyst means by each code, from labelled answers."""
