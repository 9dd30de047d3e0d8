"""The reports, each a web page that needs no other file. Their templates are in `data/reports/`."""

import base64
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from castoff.engraving import words
from castoff.engraving.concert.dossier import Dossier, Item, sheets_for
from castoff.engraving.concert.folders import Folder

if TYPE_CHECKING:
    import jinja2


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # It takes a while to import, and only a report needs it.

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("castoff.data", "reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {"count": words.count, "ranges": words.ranges}
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.globals |= {"sheets_for": sheets_for, "left_in": _left_in}
    return templates


def render(template: str, **values: object) -> bytes:
    """Fill in a template. Every value is escaped."""
    return _templates().get_template(template).render(values).encode(errors="replace")


def _left_in(items: Sequence[Item]) -> dict[str, int]:
    counts = {
        "failure": sum(item.failure is not None for item in items),
        "error": sum(item.count("error") for item in items),
        "warning": sum(item.count("warning") for item in items),
    }
    return {kind: count for kind, count in counts.items() if count}


def write_report(
    pieces: Sequence[Dossier],
    folders: Sequence[Folder] | None = None,
    unmatched: Sequence[str] = (),
) -> bytes:
    """Make the page for one piece, which lies beside its files, or with `folders` a concert's."""
    items = [item for piece in pieces for item in piece.items]
    # After a revision, a part is printed again only if it has changed.
    sheets = sum(sheets_for(i.after.pages) for i in items if i.after and i.reprint != [])
    values = {"pieces": pieces, "items": items, "folders": folders, "unmatched": unmatched}
    return render("prepared.html", sheets=sheets, **values)
