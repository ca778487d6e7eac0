"""Writes a config from pages and examples, in four steps.

`locate` finds where a page shows each example, `paths` makes candidate paths and filters to those places,
`scoring` picks the cheapest that give the examples, and `trial` runs each on the real engine. `weights` has
every cost. `tables` drafts a config from a table's header, with no examples.
"""
