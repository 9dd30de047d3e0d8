"""The house styles that come with castoff."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import catalogue, checking

SPACES_A_STAFF = 4


class Margins(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A page's margins, in mm."""

    top: float
    bottom: float
    inner: float
    outer: float


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A house style: a page, a staff size and some style values."""

    description: str
    paper_mm: tuple[float, float]
    margins_mm: Margins
    staff_mm: float
    style: dict[str, Any]
    like: str | None = None
    least_staff_mm: float | None = None

    def edits_for(self, draft: Draft) -> list[SetStyle]:
        """List the edits that give a draft this style."""
        (width, height), margins = self.paper_mm, self.margins_mm
        page = {
            "pageWidth": width,
            "pageHeight": height,
            "pagePrintableWidth": width - margins.inner - margins.outer,
            "pageOddLeftMargin": margins.inner,
            "pageEvenLeftMargin": margins.outer,
            "pageOddTopMargin": margins.top,
            "pageEvenTopMargin": margins.top,
            "pageOddBottomMargin": margins.bottom,
            "pageEvenBottomMargin": margins.bottom,
        }
        values = {key: mm / MM_PER_INCH for key, mm in page.items()}
        values |= {"pageTwosided": True, "spatium": self.staff_mm / SPACES_A_STAFF} | self.style
        own = [SetStyle(k, checking.to_raw(catalogue.look_up(k), v)) for k, v in values.items()]
        deflated = _deflated_text(draft, values["spatium"])
        return [*own, *(edit for edit in deflated if edit.key not in values)]


def _deflated_text(before: Draft, spatium: float) -> Iterator[SetStyle]:
    """Bring large text back to size when the staff grows.

    Small staves are given large text to make up for it, which would grow with the staff.
    """
    shrink, keys = before.spatium / spatium, catalogue.keys()
    for name, key in keys.items():
        scales = name.removesuffix("Size") + "SpatiumDependent"
        if name.endswith("FontSize") and scales in keys and before.number(scales):
            size = before.number(name)
            fitting = max(size * shrink, float(str(key.default)))
            if fitting < size:
                yield SetStyle(name, f"{fitting:.3g}")
                if (symbols := name.replace("FontSize", "MusicalSymbolSize")) in keys:
                    yield SetStyle(symbols, f"{before.number(symbols) * fitting / size:.3g}")


@cache
def presets() -> dict[str, Preset]:
    """Give every preset by its name."""
    table = tomllib.loads(files("castoff.data").joinpath("presets.toml").read_text("utf-8"))
    return {
        name: msgspec.convert(table.get(row.get("like"), {}) | row, Preset)
        for name, row in table.items()
    }


def preset(name: str) -> Preset:
    """Find a preset, or refuse its name."""
    if name not in presets():
        raise InvalidArgument(
            f"There is no preset {name[:80]!r}. Send one of: {', '.join(presets())}."
        )
    return presets()[name]
