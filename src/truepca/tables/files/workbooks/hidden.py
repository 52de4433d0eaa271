"""Find the rows and columns that a sheet hides or filters out. The library that reads the cells does not tell."""

import re
import zipfile
from typing import IO, NamedTuple
from xml.etree import ElementTree

from truepca.tables.files.origin import File

XML_PIECE = 2**22  # bytes
_OPEN_DOCUMENT = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HIDDEN_TAG = re.compile(rb"""<(?:\w+:)?(row|col)\s[^>]*?hidden=["'](?:1|true)["'][^>]*>""")


class Hidden(NamedTuple):
    """These are the runs of a sheet's hidden rows and columns, counted from 1."""

    rows: list[range]
    columns: list[range]


def find_hidden(file: File, sheet: str) -> Hidden:
    """Return what the named sheet hides. The binary formats .xls and .xlsb are not searched."""
    if file.head.startswith(b"PK"):
        with file.reading("a workbook"), zipfile.ZipFile(file.path) as archive:
            if "content.xml" in archive.namelist():
                with archive.open("content.xml") as content:
                    return _in_open_document(content, sheet)
            if (member := _excel_member(archive, sheet)) in archive.namelist():
                with archive.open(member) as content:
                    return _in_excel(content)
    return Hidden([], [])


def _excel_member(archive: zipfile.ZipFile, sheet: str) -> str:
    """Return the name under which the archive holds a sheet's XML, or "" if it holds none."""
    index, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {index, links} <= set(archive.namelist()):
        return ""
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(links))}
    for entry in ElementTree.fromstring(archive.read(index)).iterfind(".//{*}sheet"):
        for attribute, value in entry.items():
            if entry.get("name") == sheet and attribute.endswith("}id"):
                target = targets.get(value, "")
                return target[1:] if target.startswith("/") else f"xl/{target}"
    return ""


def _in_excel(content: IO[bytes]) -> Hidden:
    """Search the XML as bytes, since parsing it in Python takes longer than reading the whole workbook."""
    hidden, rest = Hidden([], []), b""
    while more := content.read(XML_PIECE):
        tags, end, rest = (rest + more).rpartition(b">")
        if b'hidden="' not in tags and b"hidden='" not in tags:
            continue
        for tag in _HIDDEN_TAG.finditer(tags + end):
            numbers = {key: int(value) for key, value in re.findall(rb"""\s(r|min|max)=["'](\d+)""", tag[0])}
            if tag[1] == b"col":
                hidden.columns.append(range(numbers[b"min"], numbers[b"max"] + 1))
            elif b"r" in numbers:
                hidden.rows.append(range(numbers[b"r"], numbers[b"r"] + 1))
    return hidden


def _in_open_document(content: IO[bytes], sheet: str) -> Hidden:
    hidden, next_number = Hidden([], []), {"row": 1, "column": 1}
    for _, element in ElementTree.iterparse(content):
        tag = element.tag.removeprefix(_OPEN_DOCUMENT)
        if tag == "table":
            if element.get(f"{_OPEN_DOCUMENT}name") == sheet:
                break
            hidden, next_number = Hidden([], []), {"row": 1, "column": 1}
        elif tag in ("table-row", "table-column"):
            axis = tag.removeprefix("table-")
            start = next_number[axis]
            next_number[axis] += int(element.get(f"{_OPEN_DOCUMENT}number-{axis}s-repeated", 1))
            if element.get(f"{_OPEN_DOCUMENT}visibility") in ("collapse", "filter"):
                runs = hidden.rows if axis == "row" else hidden.columns
                runs.append(range(start, next_number[axis]))
            element.clear()
    return hidden
