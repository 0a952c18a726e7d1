"""Files and plain Python values in, plain records out."""
