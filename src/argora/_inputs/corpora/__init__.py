"""Read and write labelled data: brat, CoNLL, and pairs of texts."""
