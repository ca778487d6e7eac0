"""The `separator` option, of the CSV reader and writer."""


def one_character(separator: str) -> str:
    separator = "\t" if separator.lower() in ("\\t", "tab") else separator
    if len(separator) != 1 or separator in "\r\n":
        raise ValueError('a separator is one character, such as ";", "," or "\\t"')
    return separator
