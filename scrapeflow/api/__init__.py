"""The Python library: `run`, `records` and `parse`."""
