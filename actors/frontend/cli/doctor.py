"""`castoff doctor`: what this machine has, and how to tell a client about it."""

import os
from pathlib import Path
from typing import Annotated

import typer

from castoff.actors.frontend.cli.clients import Client, config_for, place_for
from castoff.actors.frontend.cli.serve import bridge_report
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import InvalidArgument

_CLIENTS = ", ".join(Client)


def client_config(settings: Settings) -> str:
    """Write the config that most clients take."""
    return config_for(Client.CLAUDE_DESKTOP, settings)


def _show_client(name: str, settings: Settings) -> None:
    """Print a client's config, and where it goes apart from it, so that it can be redirected."""
    try:
        client = Client.named(name)
    except ValueError:
        raise InvalidArgument(f"There is no client {name!r}. Name one of {_CLIENTS}.") from None
    typer.echo(place_for(client, settings), err=True)
    typer.echo(config_for(client, settings))


def _folder_row(label: str, folder: Path) -> tuple[str, str]:
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    usable = existing.is_dir() and os.access(existing, os.W_OK)
    return label, f"{folder}{'' if usable else '  (cannot be written)'}"


def _show(rows: list[tuple[str, str]]) -> None:
    for label, text in rows:
        typer.echo(f"{label:<17}{text}")


def _check_machine(settings: Settings) -> bool:
    """Print what this machine has, and say whether there is an engine to use."""
    from castoff.actors.frontend.cli.diagnosis import engine_report, font_report
    from castoff.actors.frontend.cli.session import in_session

    engines, healthy = in_session(engine_report)
    _show(
        [
            *engines,
            _folder_row("Work folder", settings.work),
            _folder_row("Engine runs", settings.sandbox / "runs"),
            *(("Read-only", str(folder)) for folder in settings.readonly),
            *font_report(settings),
            *bridge_report(),
        ]
    )
    typer.echo(f"\nFor an MCP client:\n{client_config(settings)}")
    return healthy


def _test_self() -> bool:
    """Print the self-test's report, and say whether it passed."""
    from castoff.actors.frontend.cli.selftest import self_test
    from castoff.actors.frontend.cli.session import in_session

    rows, passed = in_session(self_test)
    _show(rows)
    return passed


def doctor(
    client: Annotated[
        str | None,
        typer.Option("--client", metavar="NAME", help=f"Print only the config for {_CLIENTS}."),
    ] = None,
    self_test: Annotated[
        bool,
        typer.Option("--self-test", help="Try a small job, and print a report for a bug."),
    ] = False,
) -> None:
    """Check the engines, folders and fonts, and print a client configuration."""
    settings = Settings.read()
    if client is not None and self_test:
        raise InvalidArgument("Give --client or --self-test, not both.")
    if client is not None:
        _show_client(client, settings)
    elif not (_test_self() if self_test else _check_machine(settings)):
        raise typer.Exit(1)
