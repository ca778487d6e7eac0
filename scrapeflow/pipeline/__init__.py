"""A run: inputs become tasks, workers read them, and the outputs take the records."""
