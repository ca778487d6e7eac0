"""Finds where a page shows a value."""
