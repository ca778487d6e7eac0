"""Crawls listings, whose pages `next` leads through."""
