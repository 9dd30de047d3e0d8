"""The commands, and how failures become exit codes.

A command's module imports the engines and tools inside the command, so that `serve` starts fast.
"""

import io
import sys
from typing import Annotated, cast

import typer

import castoff
from castoff.actors.frontend.cli.casting import balance, fit
from castoff.actors.frontend.cli.doctor import doctor
from castoff.actors.frontend.cli.options import BAD_INPUT
from castoff.actors.frontend.cli.parts import parts
from castoff.actors.frontend.cli.preparing import prepare
from castoff.actors.frontend.cli.proofing import check, fix
from castoff.actors.frontend.cli.serve import serve
from castoff.actors.support import memory
from castoff.engraving.errors import Refusal

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (prepare, serve, fit, balance, check, fix, parts, doctor):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"castoff {castoff.__version__}")
        raise typer.Exit


@app.callback()
def _castoff(
    version: Annotated[
        bool,
        typer.Option("--version", "-V", callback=_show_version, help="Show the version."),
    ] = False,
) -> None:
    """Lays out MuseScore and MusicXML scores like a music copyist."""


def main() -> None:
    """Run the command line."""
    memory.tune()
    for stream in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="castoff")
    except Refusal as refusal:
        print(f"castoff: {refusal}", file=sys.stderr)
        sys.exit(BAD_INPUT)
