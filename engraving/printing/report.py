"""What the librarian reads before printing, as one web page that needs no other file."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import quote

from castoff.engraving import words
from castoff.engraving.printing.dossier import Dossier, Item, State, sheets_for
from castoff.engraving.printing.folders import Folder

__all__ = ["write_report"]

_SCORE = "Full score"


def _link(text: str, *path: str) -> str:
    return f'<a href="{quote("/".join(filter(None, path)))}">{escape(text)}</a>'


def _image(png: bytes, alt: str) -> str:
    return f'<img alt="{escape(alt)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Make a table of cells that are HTML already. On a phone, each cell shows its heading."""
    body = (
        f"<tr><th>{first}</th>"
        + "".join(f'<td data-of="{h}">{c}</td>' for h, c in zip(head[1:], rest, strict=True))
        + "</tr>"
        for first, *rest in rows
    )
    heads = "".join(f"<th>{name}</th>" for name in head)
    return f"<table><thead><tr>{heads}</tr></thead><tbody>{''.join(body)}</tbody></table>"


def _list(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul>"


def _turns(state: State) -> str:
    counts = {"good": state.good, "tight": state.tight, "bad": state.bad}
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"


def _left(items: Sequence[Item]) -> str:
    counts = {
        "failure": sum(item.failure is not None for item in items),
        "error": sum(item.count("error") for item in items),
        "warning": sum(item.count("warning") for item in items),
    }
    found = (f'<b class="{k}">{words.count(n, k)}</b>' for k, n in counts.items() if n)
    return ", ".join(found) or "nothing"


def _pages_to_print(item: Item) -> int:
    """Count an item's pages. After a revision, a part is printed again only if it has changed."""
    return item.after.pages if item.after and item.reprint != [] else 0


def _row(item: Item, folder: str, anchor: str) -> list[object]:
    name = item.name or _SCORE
    if item.after is None:
        return [escape(name), *"---", f'<b class="failure">{escape(item.failure or "")}</b>', "-"]
    sheets = words.count(sheets_for(item.after.pages), "sheet")
    if item.booklet:
        sheets += f", or {_link('a booklet', folder, item.booklet)}"
    if item.reprint is not None:
        sheets = f"{sheets}: page {words.ranges(item.reprint)} changed" * bool(item.reprint)
    return [
        _link(name, folder, item.file),
        item.after.pages,
        _turns(item.after) if item.name else "-",
        item.cues if item.name else "-",
        f'<a href="#{anchor}">{_left([item])}</a>' if item.needs else "nothing",
        sheets or "unchanged",
    ]


def _needs(item: Item, anchor: str) -> Iterator[str]:
    yield f'<h4 id="{anchor}">{escape(item.name or _SCORE)}</h4><div class="needs">'
    for need in item.needs:
        place = f"page {need.page}, measure {need.no}"
        yield (
            f'<figure><figcaption><b class="{need.severity}">{need.severity.title()}</b>, {place}. '
            f"{escape(need.message)}</figcaption>"
            f"{_image(need.picture, f'The music at {place}, outlined in red')}</figure>"
        )
    yield "</div>"


def _changed(item: Item) -> Iterator[str]:
    counts = ", ".join(f"{what}: {count}" for what, count in item.changes.items())
    yield f"<article><h4>{escape(item.name or _SCORE)}</h4><p>{escape(counts)}</p><div>"
    for label, state in (("Before", item.before), ("After", item.after)):
        if state:
            turns = f"; turns: {_turns(state)}" * bool(item.name)
            yield (
                f"<figure><figcaption>{label}: {words.count(state.pages, 'page')}{turns}"
                f"</figcaption>{_image(state.picture, f'The first page, {label.lower()}')}</figure>"
            )
    yield "</div></article>"


def _piece(number: int, piece: Dossier, folder: str) -> Iterator[str]:
    engine = f", laid out by {piece.engine.name} {piece.engine.version}" if piece.engine else ""
    yield f"<h2>{escape(piece.title)}</h2><p>From {escape(piece.source + engine)}.</p>"
    if piece.failure:
        yield f'<p><b class="failure">Not prepared.</b> {escape(piece.failure)}</p>'
        return
    anchored = [(item, f"needs-{number}-{at}") for at, item in enumerate(piece.items)]
    rows = (_row(item, folder, anchor) for item, anchor in anchored)
    yield _table(("Part", "Pages", "Turns", "Cues", "Left", "To print"), rows)
    if piece.warnings:
        yield f"<h3>To know</h3>{_list(piece.warnings)}"
    if needy := sorted((e for e in anchored if e[0].needs), key=lambda e: e[0].gravity):
        yield "<h3>For a person to look at</h3>"
        yield from (line for each in needy for line in _needs(*each))
    if changed := [item for item in piece.items if item.changes]:
        yield '<h3>What castoff changed</h3><div class="changes">'
        yield from (line for item in changed for line in _changed(item))
        yield "</div>"


def _folders(folders: Sequence[Folder], unmatched: Sequence[str]) -> Iterator[str]:
    def row(folder: Folder) -> list[object]:
        sheets = words.count(sheets_for(folder.pages), "sheet")
        if folder.booklet:
            folded = words.count(sheets_for(folder.pages, booklet=True), "sheet")
            sheets += f", or {_link(f'a booklet of {folded}', folder.booklet)}"
        plays = escape("; ".join(folder.parts))
        return [_link(folder.player, folder.file), plays, folder.pages, sheets]

    yield "<h2>The players' folders</h2>"
    yield _table(("Player", "Plays", "Pages", "To print"), map(row, folders))
    if unmatched:
        yield f"<h3>Not matched</h3>{_list(unmatched)}"


def write_report(
    pieces: Sequence[Dossier],
    folders: Sequence[Folder] | None = None,
    unmatched: Sequence[str] = (),
) -> bytes:
    """Make the page for one piece, which lies beside its files, or with `folders` a concert's."""
    items = [item for piece in pieces for item in piece.items]
    sheets = sum(sheets_for(_pages_to_print(item)) for item in items)
    body = [
        f"<p>Left for a person: {_left(items)}. One copy of each score and part that is to be "
        f"printed takes {words.count(sheets, 'sheet')}, on both sides.</p>"
    ]
    if failed := [piece.title for piece in pieces if piece.failure]:
        body.append(f'<p><b class="failure">Not prepared:</b> {escape(words.listing(failed))}</p>')
    if folders is not None:
        body += _folders(folders, unmatched)
    for number, piece in enumerate(pieces, 1):
        body += _piece(number, piece, "" if folders is None else piece.folder)
    page = Template(files("castoff.data").joinpath("prepared.html").read_text("utf-8"))
    title = (
        pieces[0].title if folders is None else f"A concert of {words.count(len(pieces), 'piece')}"
    )
    return page.substitute(title=escape(title), body="\n".join(body)).encode(errors="replace")
