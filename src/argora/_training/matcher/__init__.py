"""Train the siamese matcher."""
