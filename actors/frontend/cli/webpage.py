"""The findings of `castoff check` as one web page, which needs no other file."""

import base64
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from importlib.resources import files
from string import Template

from castoff.actors.frontend.cli.batch import Verdict
from castoff.actors.frontend.tools.findings import Found
from castoff.engraving import words
from castoff.engraving.proof.findings import SEVERITIES


def _row(number: int, verdict: Verdict) -> str:
    cells = "".join(f"<td>{verdict.count(severity)}</td>" for severity in SEVERITIES)
    if verdict.refusal:
        cells = f'<td colspan="{len(SEVERITIES)}">not checked</td>'
    return f'<tr><th><a href="#score-{number}">{escape(verdict.name)}</a></th>{cells}</tr>'


def _figure(verdict: Verdict, found: Found, picture: bytes) -> str:
    place = escape(verdict.place(found))
    return (
        f'<figure class="{found.severity}"><figcaption><b>{found.severity}</b> '
        f"{found.kind.replace('_', ' ')}, {place}<br>{escape(found.message)}</figcaption>"
        f'<img alt="The music at {place}, with the fault outlined in red" '
        f'src="data:image/png;base64,{base64.b64encode(picture).decode()}"></figure>'
    )


def _section(number: int, verdict: Verdict) -> Iterator[str]:
    yield f'<section id="score-{number}"><h2>{escape(verdict.title or verdict.name)}</h2>'
    yield f"<p>{escape(verdict.name)}: {escape(verdict.summary)}</p>"
    if verdict.checked:
        yield from (f"<p>Warning: {escape(warning)}</p>" for warning in verdict.checked.warnings)
        yield "<div>"
        yield from map(partial(_figure, verdict), verdict.checked.findings, verdict.pictures)
        yield "</div>"
    yield "</section>"


def write(verdicts: Sequence[Verdict]) -> bytes:
    """Make the page."""
    page = Template(files("castoff.data").joinpath("report.html").read_text("utf-8"))
    numbered = list(enumerate(verdicts, 1))
    return page.substitute(
        count=words.count(len(verdicts), "score"),
        rows="\n".join(_row(*each) for each in numbered),
        sections="\n".join(line for each in numbered for line in _section(*each)),
    ).encode(errors="replace")
