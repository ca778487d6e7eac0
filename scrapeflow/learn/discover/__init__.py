"""Writes a config from a page or a JSON reply alone, with no examples.

`boxes` measures what a page shows, `groups` finds the boxes that are built alike, and `listings` ranks them.
`slots` aligns the parts of one listing's records, `columns` picks those that hold values, `prices` knows the
former prices among them, and `fields` gives each a path, filters and a name.
`separated` does this for bare text between <br> or <hr>, and `json_data` for JSON. `single` reads a page
about one thing, and `pager` finds the next link. `choices` orders these readings, and `draft` completes one.
"""
