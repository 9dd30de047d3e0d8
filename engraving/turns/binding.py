"""Gives a part its binding, and its page numbers the corners that go with it."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.score.part_edits import Binding, SetBinding

_PAGE = "$p"
_CORNERS = [f"{side}Header{at}" for side in ("odd", "even") for at in "LR"]


def bound(part: Draft, binding: Binding) -> Draft:
    """Bind a part. One that castoff made keeps its page numbers in the outer corners."""
    part = part.edited([SetBinding(binding)])
    if not part.is_made or {str(part.raw_style(key)) for key in _CORNERS} != {"", _PAGE}:
        return part
    odd, even = ("L", "R") if binding == "side_by_side" else ("R", "L")
    outer = (f"oddHeader{odd}", f"evenHeader{even}")
    return part.edited(SetStyle(key, _PAGE * (key in outer)) for key in _CORNERS)
