"""Crawls a whole site, for the config's `crawl`."""
