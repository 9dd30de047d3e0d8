"""Turns a file as someone saved it into a clean one that an engine can be given.

The content decides what a file is, never its name: backups and renamed files are common.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from lxml import etree

from castoff.engraving import limits
from castoff.engraving.errors import BadFile, NotAScore, TooLarge
from castoff.engraving.score import archive, xml
from castoff.engraving.score.outline import check_sizes, file_version, read_style
from castoff.engraving.score.version_one import state_times_first

ACCEPTED = "Send a .mscz, .mscx, .musicxml, .xml or .mxl file."
_BY_MUSESCORE = "Open it in MuseScore, save it as .mscz, and send that."
_MIDI = (
    "a MIDI file, which holds no notation. Export MusicXML from the program that made it (in a "
    "sequencer, quantise it in the score editor, and look under File > Export), and send that. Is "
    f"there no such program? {_BY_MUSESCORE}"
)
_GUITAR_PRO = f"a Guitar Pro file. {_BY_MUSESCORE}"
_CAPELLA = f"a Capella file. {_BY_MUSESCORE}"
_MEI = f"an MEI file. {_BY_MUSESCORE}"
_FINALE = "a Finale file. Export MusicXML from Finale, and send that."
# What other kinds of file are: by how they begin, by an entry of their zip, and by their XML root.
_NOT_SCORES = {
    rb"%PDF": f"a PDF, which holds pictures of pages and no notes. {ACCEPTED}",
    rb"\x89PNG|\xff\xd8\xff": f"a picture. {ACCEPTED}",
    rb"MThd|RIFF....RMID": _MIDI,
    rb".FICHIER GUITARE? PRO|BCF[SZ]": _GUITAR_PRO,
    rb"cap3-v:": _CAPELLA,
    rb"ENIGMA ": _FINALE,
    rb".SIBELIUS": "a Sibelius file. Export MusicXML from Sibelius, and send that.",
}
_OTHER_ZIPS = {"Content/score.gpif": _GUITAR_PRO, "score.dat": _FINALE}
_OTHER_ROOTS = {
    r"\{http://www\.capella\.de/.*": _CAPELLA,
    r"(\{.*\})?mei(Corpus)?": _MEI,
    r"GPIF": _GUITAR_PRO,
}
# Byte order marks, the NULs of wide letters, and white space.
_BEFORE_XML = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"
_MUSICXML_ROOTS = ("score-partwise", "score-timewise")
_AS_MUSESCORE_WRITES = re.compile(rb'<\?xml version="1.0" encoding="UTF-8"\?>\n<museScore ')


@dataclass(frozen=True)
class Source:
    """A clean score that an engine can convert."""

    format: Literal["mscz", "musicxml"]
    data: bytes
    # MuseScore's file version as a number, 470 for "4.70". MusicXML has none.
    version: int | None = None


def recognise(data: bytes, beside: Callable[[], Mapping[str, bytes]] = dict) -> Source:
    """Work out what a file is, and make a clean score of it, or refuse it.

    `beside` reads the files that belong to a bare 4.x .mscx, under their names in an .mscz.
    """
    if not data.strip():
        raise BadFile(f"The file is empty. {ACCEPTED}")
    for magic, what in _NOT_SCORES.items():
        if re.match(magic, data, re.DOTALL):
            raise BadFile(f"The file is {what}")
    if data.startswith(b"PK"):
        return _from_zip(archive.unzip(data, _is_content))
    if not data[:1024].lstrip(_BEFORE_XML).startswith(b"<"):
        raise BadFile(f"The file is neither XML nor a zip. {ACCEPTED}")
    root = _parse(data, "The file")
    has_folder = root.tag == "museScore" and file_version(root) >= 400
    return _from_xml(root, "score.mscx", beside() if has_folder else {})


def musicxml_in(data: bytes) -> xml.Element | None:
    """Parse a file that `recognise` has taken, if it is MusicXML."""
    if data.startswith(b"PK"):
        own = any(name.lower().endswith(".mscx") for name in archive.names(data))
    else:
        own = not data or b"<museScore" in data[:1024]
    source = None if own else recognise(data)
    return xml.parse(source.data) if source and source.format == "musicxml" else None


def part_list_in(data: bytes) -> xml.Element | None:
    """Like `musicxml_in`, but only as far as the list of parts, if the file can be cut there."""
    head, found, _ = data.partition(b"</part-list>")
    if found and b"<score-partwise" in head and not data.startswith(b"PK"):
        return _parse(head + found + b"</score-partwise>", "The file")
    return musicxml_in(data)


def _is_content(name: str) -> bool:
    steps = name.replace("\\", "/").split("/")
    if ".." in steps or re.fullmatch(r"([A-Za-z]:)?", steps[0]):
        raise BadFile(f"The zip has an entry outside its own folder, {name[:80]!r}.")
    return "__MACOSX" not in steps and not steps[-1].startswith(("._", ".DS_Store"))


def _from_zip(files: dict[str, bytes]) -> Source:
    """Make a source of an .mscz or .mxl, also if it was zipped again inside a folder."""
    files = {name.replace("\\", "/"): content for name, content in files.items()}
    for entry, what in _OTHER_ZIPS.items():
        if entry in files:
            raise BadFile(f"The file is {what}")
    main = _main_of(files)
    # Zipping an unpacked score again puts everything inside one more folder.
    folder = main[: main.rfind("/") + 1]
    rest = {
        name.removeprefix(folder): content
        for name, content in files.items()
        if name.startswith(folder) and name != main
    }
    return _from_xml(_parse(files[main], "The file"), main.removeprefix(folder), rest)


def _listed(files: Mapping[str, bytes]) -> list[str]:
    return [
        posixpath.normpath(name.removesuffix(archive.CONTAINER) + listed.get("full-path", ""))
        for name, content in files.items()
        if name.endswith(archive.CONTAINER)
        for listed in xml.parse(content, archive.CONTAINER).iter("{*}rootfile")
    ]


def _main_of(files: Mapping[str, bytes]) -> str:
    """Find the score among a zip's files."""
    scores = [
        name
        for name in files
        if name.lower().endswith((".mscx", ".musicxml", ".xml"))
        and not re.search(r"(^|/)(META-INF|Excerpts)/|(^|/)chordlist\.xml$", name)
    ]
    # A lone score needs no list, which some programs leave malformed by a quote in its name.
    for name in _listed(files) if scores[1:] else ():
        if name in scores:
            return name
    scores = [name for name in scores if name.lower().endswith(".mscx")] or scores
    if not scores and any(name.lower().endswith((".mscz", ".mxl")) for name in files):
        raise BadFile("The zip holds a score that is itself a zip. Unzip it, and send that score.")
    if not scores:
        raise BadFile(f"The zip holds no score. {ACCEPTED}")
    if len(scores) > 1:
        raise BadFile(f"The zip holds several scores ({', '.join(scores[:5])}). Send one of them.")
    return scores[0]


def _parse(data: bytes, what: str) -> xml.Element:
    root = xml.parse(data, what)
    # One that is used in an attribute leaves no node, so the declarations are looked at too.
    declared = root.getroottree().docinfo.internalDTD
    if next(root.iter(etree.Entity), None) is not None or (declared and declared.entities()):
        raise BadFile(f"{what} {xml.ENTITIES}")
    _drop_namespace(root)
    return root


def _drop_namespace(root: xml.Element) -> None:
    """Take a score out of the namespace that some programs put it in. Neither format has one."""
    namespace, _, name = str(root.tag).rpartition("}")
    if namespace and name in ("museScore", *_MUSICXML_ROOTS):
        for element in list(root.iter(f"{namespace}}}*")):
            element.tag = str(element.tag).rpartition("}")[2]
        etree.cleanup_namespaces(root)


def _from_xml(root: xml.Element, name: str, rest: Mapping[str, bytes]) -> Source:
    if root.tag == "museScore":
        return _musescore(root, name, rest)
    if root.tag in _MUSICXML_ROOTS:
        return _musicxml(root)
    for tag, what in _OTHER_ROOTS.items():
        if re.fullmatch(tag, str(root.tag)):
            raise BadFile(f"The file is {what}")
    raise NotAScore(f"The file is XML, but <{root.tag!s:.60}> is not a score. {ACCEPTED}")


def _check_length(measures: int) -> None:
    if not measures:
        raise BadFile("The file has no measures, so there is nothing to lay out.")
    if measures > limits.MEASURES:
        raise TooLarge(
            f"The score has {measures:,} measures; the limit is {limits.MEASURES:,}. Split it up."
        )


def _musescore(root: xml.Element, name: str, rest: Mapping[str, bytes]) -> Source:
    """Make an .mscz of a MuseScore tree and the files that go with it."""
    version = file_version(root)
    if root.find("Score") is None and root.find("Style") is not None and version >= 200:
        raise BadFile("The file is a MuseScore style, not a score. Give it to style_apply.")
    staves = root.findall("Score/Staff") or root.findall("Staff")
    _check_length(len(staves[0].findall("Measure")) if staves else 0)
    if version < 200:
        state_times_first(root)
    name = posixpath.splitext(name)[0] + ".mscx"
    files = {name: xml.serialise(root)}
    files |= {other: _cleaned(other, rest[other]) for other in _in_order(rest) if other != name}
    for entry in files:
        if re.search("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", entry):
            raise BadFile(f"The score holds a file whose name is not text, {entry[:80]!r}.")
    inline = root.find("Score/Style")
    outer = xml.parse(files.get(archive.STYLE, b"<museScore/>"), archive.STYLE).find("Style")
    check_sizes(read_style(outer) | read_style(inline))
    if version >= 400 and archive.STYLE not in files:
        sheet = xml.new("museScore", version=root.get("version", ""))
        sheet.append(xml.new("Style") if inline is None else inline)
        files[archive.STYLE] = xml.serialise(sheet)
    files[archive.CONTAINER] = archive.container([n for n in files if n != archive.CONTAINER])
    return Source("mscz", archive.zipped(files), version)


def _in_order(files: Mapping[str, bytes]) -> list[str]:
    """Sort a zip's names so that its parts are in their order, which zipping again shuffles."""
    listed = {name: at for at, name in enumerate(_listed(files))}

    def place(name: str) -> tuple[int, int]:
        numbered = re.match(rf"{archive.EXCERPTS}([0-9]{{1,6}})_", name)
        return int(numbered[1]) if numbered else -1, listed.get(name, len(listed))

    return sorted(files, key=place)


def _cleaned(name: str, data: bytes) -> bytes:
    """Parse and rewrite a part or style, unless it is plainly whole.

    Parts can be many times the score's size.
    """
    whole = _AS_MUSESCORE_WRITES.match(data) and data[-64:].rstrip().endswith(b"</museScore>")
    if whole or not name.lower().endswith((".mscx", ".mss")):
        return data
    return xml.serialise(_parse(data, name))


def _musicxml(root: xml.Element) -> Source:
    """Make a partwise source of a MusicXML tree."""
    for size in root.iterfind("defaults/scaling/*"):
        if xml.number(size.text, 1) <= 0:
            raise BadFile(
                f"Its staff has no size: <{size.tag!s}> is {size.text:.20}. Export it again."
            )
    if root.tag == "score-timewise":
        _make_partwise(root)
    # A part may leave out its id, and then the embedded engine drops its music.
    for listed, part in zip(
        root.iterfind("part-list/score-part"), root.iterfind("part"), strict=False
    ):
        if not part.get("id"):
            part.set("id", listed.get("id", ""))
    _check_length(max((len(part.findall("measure")) for part in root.iterfind("part")), default=0))
    return Source("musicxml", xml.serialise(root))


def _make_partwise(root: xml.Element) -> None:
    """Turn timewise MusicXML into partwise, the only form that MuseScore reads."""
    _check_length(len(root.findall("measure")))
    root.tag = "score-partwise"
    parts: dict[str, xml.Element] = {}
    for count, measure in enumerate(root.findall("measure")):
        root.remove(measure)
        for bar in measure.findall("part"):
            name = bar.attrib.pop("id", "")
            if name not in parts:
                parts[name] = etree.SubElement(root, "part", id=name)
            if len(parts[name]) != count:
                raise BadFile(
                    f"Part {name[:60]!r} is not in each of the first {count + 1} measures exactly "
                    "once, so its music cannot be lined up. Export the file again."
                )
            bar.tag = "measure"
            bar.attrib.update(measure.attrib)
            parts[name].append(bar)
