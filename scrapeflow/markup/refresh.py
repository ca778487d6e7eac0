"""A page's request to be replaced by another."""

import turbohtml


def meta_refresh(html: bytes | str) -> tuple[float, str] | None:
    """The seconds to wait and the link of the page's `<meta http-equiv="refresh">`."""
    return turbohtml.parse(html).meta_refresh()
