"""The folders that the `download` filter fills, whose files appear with the commit."""
