"""The `castoff` command."""

from castoff.actors.frontend.cli.app import main

__all__ = ["main"]

if __name__ == "__main__":
    main()
