"""What a text says: its content without markup or contact details, its language, and its passages."""
