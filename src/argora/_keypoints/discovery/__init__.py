"""Find key points, word them, and relate them to each other."""
