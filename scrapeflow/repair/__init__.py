"""Finds new paths for a config whose site has changed, from the records that it gave before.

`earlier` reads those records, and `pairing` finds them again in the pages. `diagnosis` says which fields no
longer work. A field's new values are its old ones where they still show (`same_values`), and otherwise those
of the likeliest column of the pages (`columns`). `proposals` finds a chain that gives them, and `edits` puts
it into the config's text. `repairer` drives these steps; `selectors` is for `each`, `main` and links.
`keyed` does the same for JSON and tables, and `config_repair` is the way in.
"""
