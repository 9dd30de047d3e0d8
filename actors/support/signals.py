"""The signals on which castoff stops in good order."""

import signal


def stop_signals() -> list[signal.Signals]:
    """List those that this system has."""
    names = ("SIGTERM", "SIGINT", "SIGHUP")
    return [getattr(signal, name) for name in names if hasattr(signal, name)]
