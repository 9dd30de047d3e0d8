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
# Windows gives MuseScore's own codes. Other systems give their lowest byte.
_OWN_CODES = {
    1303: "it could not convert the file",
    1310: "it does not know the output type",
    1320: "it could not load the file",
    1330: "it could not open its output file",
    1331: "it could not write its output file",
}
_EXIT_CODES = {
    **_OWN_CODES,
    **{code % 256: cause for code, cause in _OWN_CODES.items()},
    **dict.fromkeys((126, 127), "it could not be started"),
}
# From here up, Windows ended the program.
_WINDOWS_FAULT = 0xC0000000
_WINDOWS_FAULTS = {
    0xC0000005: "access violation",
    0xC00000FD: "stack overflow",
    0xC0000135: "a DLL is missing",
    0xC0000409: "aborted",
}
# A shell, such as an AppImage's launcher, adds this to the signal that ended its program.
_SHELL_SIGNAL = 128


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


def cause_of(exit_code: int, otherwise: str) -> str:
    """Put an exit code into words."""
    if exit_code >= _WINDOWS_FAULT:
        return f"it crashed ({_WINDOWS_FAULTS.get(exit_code, 'fault')}, 0x{exit_code:X})"
    number = -exit_code if exit_code < 0 else exit_code - _SHELL_SIGNAL
    if number in set(signal.Signals):
        return f"it crashed ({signal.strsignal(number)})"
    return f"{_EXIT_CODES.get(exit_code, otherwise)} (exit code {exit_code})"


def explain(child: Child, problem: BadOutput, exit_code: int | None, kept: bool) -> Refusal:
    """Make the refusal for a failed run, from its disk, its exit code and its log."""
    if fault := child.home.disk_fault():
        return StorageFailed(
            f"{child.program.name} failed, because the disk is full at {child.home.path.parent} "
            f"({fault}). Free some space, or set MSCORE_SANDBOX to another folder."
        )
    shared = child.home.shared_logs() if child.program.is_musescore else []
    lines = child.home.error_lines(shared) if child.program.logs_causes else []
    refusal, cause = problem.refusal, str(problem)
    if exit_code is not None:
        cause = cause_of(exit_code, cause)
    if not isinstance(problem, TimedOut):
        logged = (v for pattern, v in _LOGGED.items() if re.search(pattern, "\n".join(lines)))
        refusal, cause = next(logged, (refusal, cause))
    said = " | ".join(lines) or (child.home.last_output() if child.program.logs_causes else "")
    logs = [*shared, *child.home.logs() * kept]
    log = logs[0] if logs else "not kept, as MSCORE_MCP_KEEP_FAILED_RUNS is 0"
    return refusal(
        f"{child.program.name} failed: {cause}.{f' It said: {said}' if said else ''} Log: {log}"
    )
