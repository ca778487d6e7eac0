"""The HTTP client: one module for each of its policies."""
