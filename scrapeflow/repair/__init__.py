"""Finds new paths for a config whose site has changed, from the records that it gave before.

`earlier` reads those records, and `pairing` finds them again in the pages. `diagnosis` says which fields no
longer work. A field's new values are its old ones where they still show (`same_values`). Otherwise `columns`
gathers the signs for each column of the pages, `evidence` weighs them, and `matching` chooses for all fields
at once. `proposals` finds a chain that gives the values, `added_filters` and `removals` mend its filters,
`relations` checks the fields against each other, and `edits` puts the chains into the config's text.
`fields_repairer` drives these steps for the records that `repairer` finds, `keyed` does so for JSON and
tables, and `config_repair` is the way in.
"""
