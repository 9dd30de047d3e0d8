"""Says in plain words why a run failed."""

import re
import signal

from castoff.actors.pool.child import Child
from castoff.engraving.errors import (
    BadFile,
    EngineFailed,
    EngineTimeout,
    Refusal,
    StorageFailed,
    TooNew,
)

# MuseScore gives the cause only in its log.
_LOGGED: dict[str, tuple[type[Refusal], str]] = {
    r"\[2007\]": (TooNew, "the file was saved by a newer MuseScore. Update MuseScore Studio"),
    r"\[2006\]": (BadFile, "the file is too old for it. Save it in MuseScore 2 or 3 first"),
    r"\[20(05|09|10)\]": (BadFile, "it finds the file corrupt. Open it in MuseScore to repair it"),
    r"failed load": (BadFile, "it could not load the file"),
    r"No space left": (EngineFailed, "the disk is full"),
}
_EXIT_CODES = {
    40: "it could not load the file",
    1320: "it could not load the file",
    30: "it does not know the output type",
    50: "it could not open its output file",
    51: "it could not write its output file",
    126: "it could not be started",
    127: "it could not be started",
}


class BadOutput(Exception):
    """What a child wrote is missing or cannot be used. The message says which."""

    def __init__(self, what: str, refusal: type[Refusal] = EngineFailed) -> None:
        super().__init__(what)
        self.refusal = refusal


class TimedOut(BadOutput):
    """A child took longer than it was given."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"it did not finish in {seconds:g} s and was stopped. "
            "Try again, or raise MSCORE_TIMEOUT_FACTOR",
            EngineTimeout,
        )


def explain(child: Child, problem: BadOutput, exit_code: int | None, kept: bool) -> Refusal:
    """Make the refusal for a failed run, from its disk, its exit code and its log."""
    if fault := child.home.disk_fault():
        return StorageFailed(
            f"{child.program.name} failed, because the disk is full at {child.home.path.parent} "
            f"({fault}). Free some space, or set MSCORE_SANDBOX to another folder."
        )
    lines = child.home.error_lines()
    refusal, cause = problem.refusal, str(problem)
    if exit_code is not None:
        if exit_code < 0 and -exit_code in signal.valid_signals():
            cause = f"it crashed ({signal.strsignal(-exit_code)})"
        else:
            cause = f"{_EXIT_CODES.get(exit_code, cause)} (exit code {exit_code})"
    if not isinstance(problem, TimedOut):
        logged = (v for pattern, v in _LOGGED.items() if re.search(pattern, "\n".join(lines)))
        refusal, cause = next(logged, (refusal, cause))
    said = " | ".join(lines) or child.home.last_output()
    log = child.home.logs()[0] if kept else "not kept, as MSCORE_MCP_KEEP_FAILED_RUNS is 0"
    return refusal(
        f"{child.program.name} failed: {cause}.{f' It said: {said}' if said else ''} Log: {log}"
    )
