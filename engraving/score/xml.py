"""Reading and writing the XML of scores. No DOCTYPE is fetched and no entity expanded."""

import re
from codecs import BOM_UTF8
from typing import TypeAlias

from lxml import etree

from castoff.engraving import limits
from castoff.engraving.errors import BadFile, TooLarge

Element: TypeAlias = etree._Element

ENTITIES = "uses XML entities, and castoff expands none. Export it again, or write their text out."
_CDATA_OR_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.DOTALL
)
# XML allows no control character but tab and the line ends, written out or by its number. A NUL is
# not among these: inside a file it stands where a disk has lost something.
_CONTROL = re.compile(
    rb"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[1-8]|1[124-9]|2[0-9]|3[01]|x0*(?:[1-8bcef]|1[0-9a-f]));",
    re.IGNORECASE,
)
_SCORE_ROOT = re.compile(rb"<(?:museScore|score-partwise|score-timewise|container)[\s>]")
_LABEL = re.compile(rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.-]{1,40})""")
_ENCODING_ERRORS = (
    etree.ErrorTypes.ERR_INVALID_ENCODING,
    etree.ErrorTypes.ERR_UNKNOWN_ENCODING,
    etree.ErrorTypes.ERR_UNSUPPORTED_ENCODING,
)


def mend(data: bytes) -> bytes:
    """Escape the bare `&` that MuseScore leaves inside `<text>`."""
    return _CDATA_OR_BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)


def _forgiven(data: bytes) -> bytes:
    """Put right the slips in a score that MuseScore's own reader passes over."""
    body = data.removeprefix(BOM_UTF8).lstrip().rstrip(b"\0 \t\r\n")
    return mend(_CONTROL.sub(b" ", body))


def _cause(data: bytes, error: etree.XMLSyntaxError) -> str:
    """Say why XML could not be parsed, and what to do."""
    found = _LABEL.search(data[:1024])
    label = found[1].decode() if found else "UTF-8"
    # A label that can be read a byte at a time is not in an encoding of wider letters.
    if error.code in _ENCODING_ERRORS or label.upper().startswith(("UTF-16", "UTF-32")):
        return (
            f"says that its encoding is {label}, and cannot be read as that (line {error.lineno}). "
            "Export it again, or correct the encoding in its first line."
        )
    detail = " ".join(error.msg.split())
    return f"is cut off or is not well-formed XML ({detail}). Save or export it again."


def _nodes(data: bytes) -> int:
    """Estimate what parsing would have to allocate, without parsing."""
    return data.count(b"<") - data.count(b"</") + data.count(b"=") + data.count(b"&")


def parse(data: bytes, what: str = "The score") -> Element:
    """Parse XML within the limits, or refuse it. `what` names it in the message."""
    if len(data) > limits.XML_ELEMENTS and _nodes(data) > limits.XML_ELEMENTS:
        raise TooLarge(
            f"{what} has over {limits.XML_ELEMENTS:,} XML elements and attributes. Split it up."
        )
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        try:
            return etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            if not _SCORE_ROOT.search(data) or b"<!ENTITY" in data:
                raise
            return etree.fromstring(_forgiven(data), parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise TooLarge(f"{what} nests XML over {limits.XML_DEPTH} levels deep.") from None
        if "entity amplification" in error.msg:
            raise BadFile(f"{what} {ENTITIES}") from None
        raise BadFile(f"{what} {_cause(data, error)}") from None


def serialise(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def new(tag: str, text: str | None = None, /, **attributes: str) -> Element:
    """Make an element."""
    element = etree.Element(tag, attributes)
    element.text = text
    return element


def holding(tag: str, /, **fields: str) -> Element:
    """Make an element that has a child for each field."""
    element = etree.Element(tag)
    element.extend(new(name, text) for name, text in fields.items())
    return element


def remove(element: Element) -> None:
    """Take an element out of its parent, if it has one."""
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)


def remove_all(parent: Element, *tags: str) -> None:
    """Remove the children of `parent` that have one of these tags."""
    for child in list(parent.iterchildren(*tags)):
        parent.remove(child)


def plain_text(element: Element | None) -> str:
    """Give the words of a MuseScore text on one line, without its markup and symbols."""
    if element is None:
        return ""
    pieces = [element.text or ""]
    for child in element:
        if child.tag == "br":
            pieces.append(" ")
        elif child.tag != "sym" and isinstance(child.tag, str):
            pieces.append("".join(child.itertext()))
        pieces.append(child.tail or "")
    return " ".join("".join(pieces).split())


def number(text: str | None, default: float) -> float:
    """Parse a number from a score. MuseScore shrugs off a malformed one, so this does too."""
    try:
        value = float(text or "")
    except ValueError:
        return default
    return value if abs(value) < 1e12 else default
