"""Fetches what records link to: the documents of `follow`, and downloads."""
