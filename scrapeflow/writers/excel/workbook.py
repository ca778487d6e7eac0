"""A workbook as a zip of parts. Those that we don't change are copied byte for byte."""

import posixpath
import re
import shutil
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import count
from typing import IO, Any
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_TYPES_PART = "[Content_Types].xml"
_BLANK = {
    _TYPES_PART: f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_CONTENT}.sheet.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{_RELATION}">'
    "<bookViews><workbookView/></bookViews><sheets/></workbook>",
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}/relationships"/>',
}
_BLANK_STYLES = (
    f'<styleSheet xmlns="{MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def tag(name: str) -> str:
    return f"{{{MAIN}}}{name}"


def parse_xml(content: str | bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def text_of(item: Any) -> str:
    """The text of a shared or inline string, without its phonetic hints."""
    text = "".join(t.text or "" for t in item.iter(tag("t")) if t.getparent().tag != tag("rPh"))
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def _relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class WorkbookPackage:
    def __init__(self, old: ZipFile | None) -> None:
        self._old = old
        self._old_parts = old.namelist() if old else []
        self._edited = {} if old else {name: parse_xml(content) for name, content in _BLANK.items()}
        (self._main,) = self.related("", "officeDocument").values()
        self._book = self.edit(self._main)
        if self._book.tag != tag("workbook"):
            raise ValueError('it is not an ordinary .xlsx workbook; save it as "Excel Workbook"')

    def open(self, part: str) -> IO[bytes]:
        assert self._old is not None
        return self._old.open(part)

    def _read(self, part: str) -> Any:
        if part in self._edited:
            return self._edited[part]
        with self.open(part) as file:
            return parse_xml(file.read())

    def edit(self, part: str) -> Any:
        """A part's tree, which `save` will write as it then is."""
        return self._edited.setdefault(part, self._read(part))

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by the references' IDs."""
        relations, folder = _relations_part(part), posixpath.dirname(part)
        if relations not in self._edited and relations not in self._old_parts:
            return {}
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, unquote(link.get("Target")))).lstrip(
                "/"
            )
            for link in self._read(relations)
            if link.get("Type", "").endswith(f"/{kind}")
        }

    @property
    def epoch(self) -> datetime:
        is_1904 = any(pr.get("date1904") in ("1", "true") for pr in self._book.iter(tag("workbookPr")))
        return datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)

    @property
    def sheets(self) -> dict[str, str | None]:
        """Each sheet's part, by name; None for a sheet that is a chart."""
        parts = self.related(self._main, "worksheet")
        return {s.get("name"): parts.get(s.get(f"{{{_RELATION}}}id")) for s in self._book.find(tag("sheets"))}

    @property
    def styles(self) -> Any:
        for part in self.related(self._main, "styles").values():
            return self.edit(part)
        return self._edited.setdefault(self._add_part("styles", "styles{}.xml")[1], parse_xml(_BLANK_STYLES))

    def shared_strings(self) -> Iterator[str]:
        for part in self.related(self._main, "sharedStrings").values():
            with self.open(part) as file:
                for _, item in etree.iterparse(file, tag=tag("si"), resolve_entities=False):
                    yield text_of(item)
                    item.getparent().remove(item)

    def add_sheet(self, name: str) -> str:
        reference, part = self._add_part("worksheet", "worksheets/sheet{}.xml")
        sheets = self._book.find(tag("sheets"))
        number = max((int(sheet.get("sheetId")) for sheet in sheets), default=0) + 1
        attributes = {"name": name, "sheetId": str(number), f"{{{_RELATION}}}id": reference}
        etree.SubElement(sheets, tag("sheet"), attributes)
        return part

    def _add_part(self, kind: str, pattern: str) -> tuple[str, str]:
        folder, relations = posixpath.dirname(self._main), self.edit(_relations_part(self._main))
        # Some readers look for the styles under their usual name alone.
        targets = (pattern.format("" if kind == "styles" and n == 1 else n) for n in count(1))
        target = next(name for name in targets if posixpath.join(folder, name) not in self._old_parts)
        taken = {link.get("Id") for link in relations}
        reference = next(f"rId{n}" for n in count(1) if f"rId{n}" not in taken)
        link = {"Id": reference, "Type": f"{_RELATION}/{kind}", "Target": target}
        etree.SubElement(relations, f"{{{_PACKAGE}/relationships}}Relationship", link)
        part = posixpath.join(folder, target)
        override = {"PartName": f"/{part}", "ContentType": f"{_CONTENT}.{kind}+xml"}
        etree.SubElement(self.edit(_TYPES_PART), f"{{{_PACKAGE}/content-types}}Override", override)
        return reference, part

    def recalculate_on_load(self) -> None:
        """The results that are stored with the user's formulas know nothing of the new rows."""
        settings = self._book.find(tag("calcPr"))
        if settings is None:
            settings = etree.Element(tag("calcPr"))
            earlier = [child for child in self._book if child.tag in map(tag, _BEFORE_CALCULATION)]
            earlier[-1].addnext(settings)
        settings.set("fullCalcOnLoad", "1")

    def save(
        self, output: IO[bytes], sheet: str, write_sheet: Callable[[IO[bytes]], None], size: int
    ) -> None:
        """`size` is about that of the sheet, which decides whether it needs the 64-bit zip format."""
        with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as new:
            for part in dict.fromkeys([*self._old_parts, *self._edited, sheet]):
                is_copied = part != sheet and part not in self._edited
                own_size = (
                    self._old.getinfo(part).file_size if is_copied and self._old else size * (part == sheet)
                )
                with new.open(part, "w", force_zip64=own_size > 2_000_000_000) as target:
                    if is_copied:
                        with self.open(part) as source:
                            shutil.copyfileobj(source, target)
                    elif part == sheet:
                        write_sheet(target)
                    else:
                        tree = self._edited[part].getroottree()
                        target.write(
                            etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
                        )
        if self._old:
            # Windows can't rename over an open file.
            self._old.close()
