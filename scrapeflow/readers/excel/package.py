"""The zip archive that an xlsx or xlsb workbook is."""

import posixpath
from xml.parsers import expat
from zipfile import ZipFile


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        # The names of parts have no case, and some writers use backslashes.
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        books = [part for _, kind, part in self._links("") if kind == "officeDocument"]
        self.book = books[0] if books else "xl/workbook.xml"
        self._parts = {link: part for link, _, part in self._links(self.book)}

    def read(self, part: str) -> bytes:
        """Empty if there is no such part."""
        return self._archive.read(self._members[part]) if part in self._members else b""

    def linked(self, link: str) -> bytes:
        return self.read(self._parts[link])

    def addresses(self, link: str) -> dict[str, str]:
        """By their ids, the targets of the hyperlinks in a sheet."""
        return {relation["Id"]: relation["Target"] for relation in self._relations(self._parts[link])}

    def styles(self) -> bytes:
        return self.read(posixpath.join(posixpath.dirname(self.book), f"styles{self.book[-4:]}"))

    def _links(self, part: str) -> list[tuple[str, str, str]]:
        """The id, kind and target of each."""
        folder = posixpath.dirname(part)
        return [
            (
                link["Id"],
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join("/", folder, link["Target"]))[1:].lower(),
            )
            for link in self._relations(part)
        ]

    def _relations(self, part: str) -> list[dict[str, str]]:
        folder, name = posixpath.split(part)
        relations = self.read(posixpath.join(folder, "_rels", f"{name}.rels"))
        return elements(relations, "Relationships", "Relationship")


def elements(xml: bytes, parent: str, name: str) -> list[dict[str, str]]:
    """The attributes of these children of `parent`. Prefixes are dropped from all names."""
    found: list[dict[str, str]] = []
    opened: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(tag.rpartition(":")[2])
        if opened[-2:] == [parent, name]:
            found.append({key.rpartition(":")[2]: value for key, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: opened.pop()
    parser.Parse(xml.lstrip(), bool(xml))
    return found
