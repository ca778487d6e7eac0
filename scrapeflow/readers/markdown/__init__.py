"""Markdown."""

from scrapeflow.readers.markdown.reader import MarkdownReader as MarkdownReader
