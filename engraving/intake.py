"""Turns a file as someone saved it into a clean one that an engine can be given.

The content decides what a file is, never its name: backups and renamed files are common.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from lxml import etree

from castoff.engraving import archive, limits, xml
from castoff.engraving.errors import BadFile, TooLarge

ACCEPTED = "Send a .mscz, .mscx, .musicxml, .xml or .mxl file."
_NOT_SCORES = {
    b"%PDF": "a PDF, which holds pictures of pages and no notes",
    b"MThd": "a MIDI file, which holds no notation",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_MUSICXML_ROOTS = ("score-partwise", "score-timewise")


@dataclass(frozen=True)
class Source:
    format: Literal["mscz", "musicxml"]
    data: bytes
    # MuseScore's file version as a number, 470 for "4.70". MusicXML has none.
    version: int | None = None


def file_version(root: xml.Element) -> int:
    found = re.fullmatch(r"(\d{1,3})\.(\d{1,2})(?:\.\d+)?", root.get("version", ""))
    if found is None:
        raise BadFile("The score does not say which MuseScore file version it has.")
    return int(found[1]) * 100 + int(found[2].ljust(2, "0"))


def recognise(data: bytes, beside: Mapping[str, bytes] | None = None) -> Source:
    """`beside` holds the files that belong to a bare .mscx, under their names in an .mscz."""
    if not data.strip():
        raise BadFile(f"The file is empty. {ACCEPTED}")
    for magic, what in _NOT_SCORES.items():
        if data.startswith(magic):
            raise BadFile(f"The file is {what}. {ACCEPTED}")
    if data.startswith(b"PK"):
        return _from_zip(archive.unzip(data, _is_content))
    if b"<" not in data[:1024]:
        raise BadFile(f"The file is neither XML nor a zip. {ACCEPTED}")
    return _from_xml(data, "score.mscx", beside or {})


def _is_content(name: str) -> bool:
    steps = name.replace("\\", "/").split("/")
    if ".." in steps or not steps[0]:
        raise BadFile(f"The zip has an entry outside its own folder, {name[:80]!r}.")
    return "__MACOSX" not in steps and not steps[-1].startswith(("._", ".DS_Store"))


def _from_zip(files: dict[str, bytes]) -> Source:
    files = {name.replace("\\", "/"): content for name, content in files.items()}
    main = _main_of(files)
    # Zipping an unpacked score again puts everything inside one more folder.
    folder = main[: main.rfind("/") + 1]
    rest = {
        name.removeprefix(folder): content
        for name, content in files.items()
        if name.startswith(folder) and name != main
    }
    return _from_xml(files[main], main.removeprefix(folder), rest)


def _main_of(files: Mapping[str, bytes]) -> str:
    scores = [
        name
        for name in files
        if name.lower().endswith((".mscx", ".musicxml", ".xml"))
        and not re.search(r"(^|/)(META-INF|Excerpts)/|(^|/)chordlist\.xml$", name)
    ]
    for name, content in files.items():
        if name.endswith(archive.CONTAINER):
            for listed in xml.parse(content, "The zip's list of contents").iter("{*}rootfile"):
                path = name.removesuffix(archive.CONTAINER) + listed.get("full-path", "")
                if posixpath.normpath(path) in scores:
                    return posixpath.normpath(path)
    scores = [name for name in scores if name.lower().endswith(".mscx")] or scores
    if not scores:
        raise BadFile(f"The zip holds no score. {ACCEPTED}")
    if len(scores) > 1:
        raise BadFile(f"The zip holds several scores ({', '.join(scores[:5])}). Send one of them.")
    return scores[0]


def _from_xml(data: bytes, name: str, rest: Mapping[str, bytes]) -> Source:
    root = xml.parse(data, "The file")
    for entity in root.iter(etree.Entity):
        raise BadFile(
            f"The file uses the XML entity {entity.text}, and castoff expands none. "
            "Export it again, or write the text out in its place."
        )
    if root.tag == "museScore":
        return _musescore(root, name, rest)
    if root.tag in _MUSICXML_ROOTS:
        return _musicxml(root)
    raise BadFile(f"The file is XML, but <{root.tag!s:.60}> is not a score. {ACCEPTED}")


def _check_length(measures: int) -> None:
    if not measures:
        raise BadFile("The file has no measures, so there is nothing to lay out.")
    if measures > limits.MEASURES:
        raise TooLarge(
            f"The score has {measures:,} measures; the limit is {limits.MEASURES:,}. Split it up."
        )


def _musescore(root: xml.Element, name: str, rest: Mapping[str, bytes]) -> Source:
    version = file_version(root)
    if root.find("Score") is None and root.find("Style") is not None and version >= 200:
        raise BadFile("The file is a MuseScore style, not a score. Give it to style_apply.")
    staves = root.findall("Score/Staff") or root.findall("Staff")
    _check_length(len(staves[0].findall("Measure")) if staves else 0)
    name = posixpath.splitext(name)[0] + ".mscx"
    files = {name: xml.serialise(root), **rest}
    inline = root.find("Score/Style")
    if version >= 400 and archive.STYLE not in files:
        sheet = xml.new("museScore", version=root.get("version", ""))
        sheet.append(xml.new("Style") if inline is None else inline)
        files[archive.STYLE] = xml.serialise(sheet)
    files[archive.CONTAINER] = archive.container([n for n in files if n != archive.CONTAINER])
    return Source("mscz", archive.zipped(files), version)


def _musicxml(root: xml.Element) -> Source:
    if root.tag == "score-timewise":
        _make_partwise(root)
    _check_length(max((len(part.findall("measure")) for part in root.iterfind("part")), default=0))
    return Source("musicxml", xml.serialise(root))


def _make_partwise(root: xml.Element) -> None:
    """MuseScore reads only the form that has measures inside parts."""
    root.tag = "score-partwise"
    parts: dict[str, xml.Element] = {}
    for measure in root.findall("measure"):
        root.remove(measure)
        for bar in measure.findall("part"):
            name = bar.attrib.pop("id", "")
            if name not in parts:
                parts[name] = etree.SubElement(root, "part", id=name)
            bar.tag = "measure"
            bar.attrib.update(measure.attrib)
            parts[name].append(bar)
