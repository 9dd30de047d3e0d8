"""Checks style values before they are set, and says when one can have no effect."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import TypeGuard

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.geometry import Sides
from castoff.engraving.score.defaults import same
from castoff.engraving.score.edits import Raw, SetStyle
from castoff.engraving.style import catalogue
from castoff.engraving.style.catalogue import Key

# The least room that one measure on one staff needs, in sp.
MIN_LINE_WIDTH = 20
MIN_PAGE_HEIGHT = 12
MAX_TEXT = 2000
LARGEST = 10_000
# For a key with no range of its own, by the first of these endings that its name has.
_RANGES: dict[str | tuple[str, ...], tuple[float, float]] = {
    "FontSize": (1, 200),
    "Mag": (0.1, 10),
    ("Width", "Thickness"): (0, LARGEST),
    # A length is divided by these to count its dashes, and an engine draws however many result.
    "DashMaxDistance": (0.5, LARGEST),
    ("DashLineLen", "DashGapLen"): (0.01, LARGEST),
    "": (-LARGEST, LARGEST),
}
# In inches. Lines that pass the edge by less are page sizes rounded differently.
_ROUNDING = 0.005

_ALIGN = re.compile(r"(left|center|right),(top|center|baseline|bottom)")
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_WORD_FAMILIES = (("left", "center", "right"), ("solid", "dashed", "dotted"))
_PAGE_KEYS = re.compile(r"page(Width|Height|PrintableWidth|\w+Margin)|spatium|staff\w+Border")

_SPREAD = "enableVerticalSpread"
# Key: (the switch it depends on, the state in which it counts, what to set otherwise).
_DEPENDS = {
    "staffDistance": (_SPREAD, False, "minStaffSpread"),
    "akkoladeDistance": (_SPREAD, False, "maxAkkoladeDistance"),
    "minSystemDistance": (_SPREAD, False, "minSystemSpread"),
    "maxSystemDistance": (_SPREAD, False, "maxSystemSpread"),
    "minStaffSpread": (_SPREAD, True, "staffDistance"),
    "maxStaffSpread": (_SPREAD, True, "staffDistance"),
    "minSystemSpread": (_SPREAD, True, "minSystemDistance"),
    "maxSystemSpread": (_SPREAD, True, "maxSystemDistance"),
    "maxAkkoladeDistance": (_SPREAD, True, "akkoladeDistance"),
    "maxPageFillSpread": (_SPREAD, True, None),
    "pageEvenLeftMargin": ("pageTwosided", True, "pageOddLeftMargin"),
    "pageEvenTopMargin": ("pageTwosided", True, "pageOddTopMargin"),
    "pageEvenBottomMargin": ("pageTwosided", True, "pageOddBottomMargin"),
    "minEmptyMeasures": ("createMultiMeasureRests", True, None),
    "minMMRestWidth": ("createMultiMeasureRests", True, None),
    "dontHideStavesInFirstSystem": ("hideEmptyStaves", True, None),
    "firstSystemIndentationValue": ("enableIndentationOnFirstSystem", True, None),
    "measureNumberInterval": ("measureNumberSystem", False, None),
}

# MuseScore transposes the notes when this is switched. Set in the file alone, it would leave
# them under the wrong key signatures.
NOT_LAYOUT = {"concertPitch": "switch Concert Pitch in MuseScore", "defaultsVersion": "leave it"}


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float) and isinstance(value, int | float) and abs(value) <= LARGEST


def _range(key: Key) -> tuple[float, float]:
    """Give the least and the greatest value that a numeric key may have."""
    if key.low is not None and key.high is not None:
        return key.low, key.high
    return next(bounds for ending, bounds in _RANGES.items() if key.name.endswith(ending))


def to_raw(key: Key, value: object) -> Raw:
    """Write a value as a file holds it, or refuse it if it does not suit the key's type."""
    if isinstance(key.default, dict):
        names = list(key.default)
        if key.type == "COLOR" and isinstance(value, dict):
            value = {"a": 255, **value}
        if isinstance(value, dict) and set(value) == set(names):
            fit = range(256).__contains__ if key.type == "COLOR" else math.isfinite
            if all(_is_number(v) and fit(v) for v in value.values()):
                return {name: f"{value[name]:g}" for name in names}
        wanted = "an object with the numbers " + ", ".join(names)
        wanted += ", each 0 to 255" if key.type == "COLOR" else ""
    elif key.type == "BOOL":
        if isinstance(value, bool):
            return str(int(value))
        wanted = "true or false"
    elif key.type == "STRING":
        if isinstance(value, str) and len(value) <= MAX_TEXT and not _NOT_XML.search(value):
            return value
        wanted = f"text of up to {MAX_TEXT} characters, with no control characters"
    elif key.type == "ALIGN":
        if isinstance(value, str) and _ALIGN.fullmatch(value):
            return value
        wanted = 'left, center or right, a comma, then top, center, baseline or bottom: "left,top"'
    elif key.type == "ENUM" and not key.default.lstrip("-").isdigit():
        choices = next((f for f in _WORD_FAMILIES if key.default in f), ())
        if isinstance(value, str) and re.fullmatch("|".join(choices) or r"[\w-]{1,60}", value):
            return value
        wanted = f"one of {', '.join(choices)}" if choices else f"a word such as {key.default!r}"
    else:
        whole = key.type in ("INT", "ENUM")
        low, high = _range(key)
        if isinstance(value, str):
            value = key.names.get(" ".join(re.findall(r"[^\s_,+-]+", value.lower())), value)
        if _is_number(value) and low <= value <= high and not (whole and value % 1):
            return f"{value + 0:g}"  # Adding 0 turns -0.0 into 0.0.
        wanted = f"a {'whole ' if whole else ''}number from {low:g} to {high:g} {key.unit or ''}"
        if key.names:
            wanted = f"one of {words.listing(key.names, 7)}, or {wanted}"
    raise InvalidArgument(f"{key.name} is {key.type}: send {wanted.strip()}, not {value!r:.80}.")


def set_values(draft: Draft, values: Mapping[str, object]) -> tuple[Draft, list[Caution]]:
    """Check and set style values. Returns the draft, and warnings."""
    edits = [SetStyle(name, to_raw(catalogue.look_up(name), v)) for name, v in values.items()]
    for edit in edits:
        if edit.key in NOT_LAYOUT and not same(edit.value, draft.raw_style(edit.key)):
            raise InvalidArgument(
                f"{edit.key} changes how the music is read, not its layout: {NOT_LAYOUT[edit.key]}."
            )
    styled = draft.edited(edits)
    if any(_PAGE_KEYS.fullmatch(name) for name in values):
        check_room(styled)
    return styled, [*_idle_keys(styled, values), *_page_warnings(draft, styled, values)]


def check_room(draft: Draft) -> None:
    """Refuse a page, odd or even, that has no room for one measure on one staff."""
    for page in Sides.of(draft):
        line = min(page.printable.right, page.paper.right) - page.printable.left
        if line < MIN_LINE_WIDTH:
            raise InvalidArgument(
                f"That leaves no room for music: a line would have {line:.1f} sp "
                f"of paper, and needs {MIN_LINE_WIDTH}. Send a wider page or pagePrintableWidth, "
                "or a smaller left margin or spatium."
            )
        if page.staves.height < MIN_PAGE_HEIGHT:
            raise InvalidArgument(
                f"That leaves no room for music: {page.staves.height:.1f} sp between the top and "
                f"bottom margins and borders, where {MIN_PAGE_HEIGHT} are needed. Send a taller "
                "page, or smaller margins, borders or spatium."
            )


def _idle_keys(draft: Draft, names: Iterable[str]) -> Iterable[Caution]:
    for name in names:
        if name in _DEPENDS:
            switch, state, other = _DEPENDS[name]
            if bool(draft.number(switch)) != state:
                now, needed = ("off", "true") if state else ("on", "false")
                instead = f", or set {other} instead" if other else ""
                yield Caution(
                    "fell_short",
                    f"{name} has no effect while {switch} is {now}. Set it to {needed}{instead}.",
                )


def _right_margin(draft: Draft) -> float:
    """The narrower of the two pages' right margins, in inches."""
    return min(draft.in_inches(p.paper.right - p.printable.right) for p in Sides.of(draft))


def _page_warnings(before: Draft, after: Draft, values: Mapping[str, object]) -> Iterable[Caution]:
    """Warn where the lines no longer suit the paper."""
    matching = after.number("pagePrintableWidth") + _right_margin(after) - _right_margin(before)
    widened = after.number("pageWidth") != before.number("pageWidth")
    if widened and "pagePrintableWidth" not in values:
        yield (
            Caution(
                "next_step",
                "pageWidth changes the paper but not the length of the lines. "
                f"Set pagePrintableWidth to {matching:.3f} to keep the right margin.",
            )
        )
    over = -_right_margin(after)
    if over > _ROUNDING and any(name.startswith("page") for name in values):
        yield Caution(
            "next_step",
            f"The lines run {over:.2f} in past the paper's edge. Lower pagePrintableWidth.",
        )
