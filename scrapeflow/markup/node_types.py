"""The classes of HTML nodes, for code that builds or edits a tree."""

from turbohtml import Document, Element, Node, Text

__all__ = ["Document", "Element", "Node", "Text"]
