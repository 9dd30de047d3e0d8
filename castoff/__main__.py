"""The `castoff` command."""

import signal
import sys


def main() -> None:
    """Run the command line. Loading it takes a moment, in which Ctrl-C ends it quietly too."""
    try:
        from castoff.actors.frontend.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
