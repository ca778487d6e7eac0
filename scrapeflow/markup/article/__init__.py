"""Finds a page's main content and what the page states about it, without changing the tree."""
