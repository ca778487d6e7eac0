"""Writes a config from a page or a JSON reply alone, with no examples.

`boxes` measures what a page shows, `listings` ranks the groups of boxes that are built alike, `columns`
aligns the parts of one group's records, and `fields` gives each column a path, filters and a name.
`pager` finds the next link. `json_listings` does all this for JSON, and `single` for a page with no listing.
`draft` chooses among them, and runs the config on the real engine.
"""
