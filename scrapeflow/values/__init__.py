"""Reads numbers, dates and links as people write them. Filters and Results share these rules."""
