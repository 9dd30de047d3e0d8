"""Takes an import's breaks, paper and staff size from the MusicXML file.

Studio leaves them out if its preferences say so, and on macOS and Windows those are the user's own.
"""

import math
from collections.abc import Iterator

from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.score import xml
from castoff.engraving.score.edits import Edit, SetBreak, SetFrameBreak, SetStyle

# MuseScore saves six figures.
_SAME = 1e-5
# In inches, for a page whose file has no margins. MuseScore would give it none at the right.
_MARGIN = 0.59
_DISTANCES = {
    "minSystemDistance": "system-layout/system-distance",
    "staffDistance": "staff-layout/staff-distance",
}


def _breaks(draft: Draft, original: xml.Element) -> Iterator[Edit]:
    """Yield the file's breaks, unless the import has any."""
    measures = range(1, draft.measure_count)
    kept = (*map(draft.breaks, measures), *(frame.breaks for frame in draft.frames))
    if any(kinds & {"line", "page"} for kinds in kept):
        return
    wanted: dict[int, str] = {}
    for kind, attribute in (("line", "new-system"), ("page", "new-page")):
        for part in original.iterfind("part"):
            for before, measure in enumerate(part.iterfind("measure")):
                if before in measures and measure.find(f"print[@{attribute}='yes']") is not None:
                    wanted[before] = kind
    # The credits at the foot of the first page are a frame, which the break must follow.
    frames = {frame.after: frame for frame in draft.frames}
    for after, kind in wanted.items():
        if frame := frames.get(after):
            yield SetFrameBreak(frame.index, frame.breaks | {kind})
        else:
            yield SetBreak(after, draft.breaks(after) | {kind})


def _paper(page: xml.Element, inches_a_tenth: float) -> dict[str, float]:
    """Read a `<page-layout>` as style values. It has none without a size."""

    def length(parent: xml.Element, tag: str) -> float:
        return xml.number(parent.findtext(tag), 0) * inches_a_tenth

    width, height = length(page, "page-width"), length(page, "page-height")
    if min(width, height) <= 0:
        return {}
    values, lines = {"pageWidth": width, "pageHeight": height, "pageTwosided": 0}, []
    for side in ("Odd", "Even"):
        margins = dict.fromkeys(("Left", "Top", "Bottom", "Right"), _MARGIN)
        for given in page.iterfind("page-margins"):
            kind = given.get("type") or "both"
            values["pageTwosided"] = kind != "both"
            if kind in ("both", side.lower()):
                margins = {edge: length(given, f"{edge.lower()}-margin") for edge in margins}
        lines.append(width - margins["Left"] - margins.pop("Right"))
        values |= {f"page{side}{edge}Margin": value for edge, value in margins.items()}
    return values | {"pagePrintableWidth": max(lines)}


def _sizes(defaults: xml.Element) -> dict[str, float]:
    """Read the file's `<defaults>` as style values."""
    values = {
        key: xml.number(defaults.findtext(path), 0) / 10
        for key, path in _DISTANCES.items()
        if defaults.findtext(path)
    }
    millimetres = xml.number(defaults.findtext("scaling/millimeters"), 0)
    tenths = xml.number(defaults.findtext("scaling/tenths"), 0)
    if min(millimetres, tenths) > 0:
        values["spatium"] = 10 * millimetres / tenths
        for page in defaults.iterfind("page-layout"):
            values |= _paper(page, millimetres / tenths / MM_PER_INCH)
    return values


def drop_sizeless_pages(original: xml.Element) -> bool:
    """Take out each page layout with no size, which MuseScore reads as 0. Say if there was one."""
    sizeless = original.xpath("defaults/page-layout[not(page-width and page-height)]")
    for page in sizeless:
        xml.remove(page)
    return bool(sizeless)


def lost_setup(draft: Draft, original: xml.Element) -> list[Edit]:
    """List the edits that give an import the breaks and sizes of its file, where it lacks them."""
    sizes = {key: v for each in original.iterfind("defaults") for key, v in _sizes(each).items()}
    return [
        *_breaks(draft, original),
        *(
            SetStyle(key, f"{value:g}")
            for key, value in sizes.items()
            if not math.isclose(value, draft.number(key), rel_tol=_SAME, abs_tol=_SAME)
        ),
    ]
