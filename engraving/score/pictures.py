"""The pictures of a document, their ids and their size.

An id is an ordinal in the base, as a mark's is. A picture is no mark, since it takes no colour.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.edits import MovePicture, SetScale
from castoff.engraving.score.outline import is_rest_entry


class Picture(NamedTuple):
    """An image in a measure, or in a frame that stands between `first` and `last`."""

    id: str
    first: int
    last: int
    vector: bool


def _walk(score: xml.Element) -> Iterator[tuple[str, xml.Element]]:
    for at, image in enumerate(score.iterfind("Staff//Image")):
        yield image.get(elements.LABEL, f"IMAGE#{at}"), image


def nodes_in(score: xml.Element) -> dict[str, xml.Element]:
    """Map each picture's id to its `<Image>`."""
    return dict(_walk(score))


def label(score: xml.Element) -> None:
    """Write each picture's id on it, so that it is still known in a partial tree."""
    for name, image in _walk(score):
        image.set(elements.LABEL, name)


def pictures_in(score: xml.Element, staves: Collection[int]) -> Iterator[Picture]:
    """Yield the visible pictures of these staves, and those of the frames."""
    names = {image: name for name, image in _walk(score)}
    for number, staff in enumerate(score.findall("Staff") if names else (), 1):
        for entry, first, last in outline.spans_of(staff) if number in (1, *staves) else ():
            for image in entry.iter("Image"):
                if all(map(elements.is_visible, (image, entry))) and not is_rest_entry(entry):
                    yield Picture(
                        names[image],
                        min(first, last),
                        max(first, last),
                        image.findtext("path", "").lower().endswith((".svg", ".svgz")),
                    )


def scale(score: xml.Element, edits: Sequence[SetScale]) -> None:
    """Resize these pictures, each about its top left corner."""
    shares = {edit.element: edit.scale for edit in edits}
    for name, image in _walk(score) if shares else ():
        for size in image.findall("size") if name in shares else ():
            xml.remove_all(image, "autoScale")
            size.addprevious(xml.new("autoScale", "0"))  # Or its frame decides its size.
            for side in "wh":
                size.set(side, f"{xml.number(size.get(side), 0) * shares[name]:g}")


def move(score: xml.Element, edits: Sequence[MovePicture]) -> None:
    """Give these pictures their offsets."""
    images = nodes_in(score) if edits else {}
    for edit in edits:
        if (image := images.get(edit.element)) is not None:  # An excerpt may lack it.
            xml.remove_all(image, "offset")
            image.append(xml.new("offset", x=f"{edit.x:g}", y=f"{edit.y:g}"))
