"""The `calc:` path language: a part of Python's expressions, typed with the config and run on columns."""
