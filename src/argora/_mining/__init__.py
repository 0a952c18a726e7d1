"""Turn documents into what a tagger reads, and what it says into spans, cue words and suggestions."""
