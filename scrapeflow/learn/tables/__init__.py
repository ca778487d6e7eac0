"""Drafts a config from a table's header and values."""
