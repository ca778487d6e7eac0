"""A run whose documents are fetched: from URLs, by `next` and by `follow`."""
