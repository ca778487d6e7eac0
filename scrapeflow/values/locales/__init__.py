"""Dates, multipliers and currencies as a locale writes them, from the Unicode CLDR through Babel.

Nothing here is imported until a config needs it.
"""
