"""Parses a crawled page before the workers read it, to find its links and whether it has records."""
