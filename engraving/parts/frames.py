"""Copies a score's frames into a part."""

from copy import deepcopy

from castoff.engraving.parts.score_words import drop_score_words
from castoff.engraving.score import xml

_LEAST_FRAME_HEIGHT, _A_LINE = 10, 3  # in sp


def copied_frame(source: xml.Element, shrink: float) -> xml.Element:
    """Copy a frame, as tall on paper as in the score, but growing with its text."""
    frame = deepcopy(source)
    xml.remove_all(frame, "topGap", "bottomGap", "boxAutoSize")
    drop_score_words(frame)
    for height in frame.findall("height"):
        tall = xml.number(height.text, _LEAST_FRAME_HEIGHT)
        if frame.findtext("sizeIsSpatiumDependent") != "0":
            height.text = f"{max(tall * shrink, min(tall, _LEAST_FRAME_HEIGHT)):g}"
    # A frame that fits itself to its texts makes no room for one that was dragged down.
    drops = [xml.number(offset.get("y"), 0) for offset in frame.iterfind("Text/offset")]
    if source.findtext("boxAutoSize") == "0" and max(drops, default=0) > _LEAST_FRAME_HEIGHT:
        for height in frame.findall("height"):
            height.text = f"{max(xml.number(height.text, 0), max(drops) + _A_LINE):g}"
        frame.insert(0, xml.new("boxAutoSize", "0"))
    return frame
