"""Failures that are expected, each with the code that a client sees."""

# Half of what a reply may have, which leaves room for escapes.
MAX_MESSAGE = 4000


class Refusal(Exception):
    """A call that cannot be done. The message names the cause and what to do instead."""

    code = "REFUSED"

    @property
    def text(self) -> str:
        """The message, as a reply can hold it."""
        return str(self)[:MAX_MESSAGE].encode(errors="replace").decode()


class InvalidArgument(Refusal):
    code = "INVALID_ARGUMENT"


class NotFound(Refusal):
    code = "NOT_FOUND"


class BadFile(Refusal):
    code = "BAD_FILE"


class NotAScore(BadFile):
    """Well-formed XML of some other kind."""


class TooNew(Refusal):
    code = "TOO_NEW"


class TooLarge(Refusal):
    code = "TOO_LARGE"


class VersionConflict(Refusal):
    code = "VERSION_CONFLICT"


class SaveRefused(Refusal):
    code = "SAVE_REFUSED"


class StorageFailed(Refusal):
    code = "STORAGE_FAILED"


class DamagedHistory(Refusal):
    code = "DAMAGED_HISTORY"


class Busy(Refusal):
    code = "BUSY"


class BadSetting(Refusal):
    code = "BAD_SETTING"


class EngineUnavailable(Refusal):
    code = "ENGINE_UNAVAILABLE"


class EngineFailed(Refusal):
    code = "ENGINE_FAILED"


class EngineTimeout(EngineFailed):
    code = "ENGINE_TIMEOUT"


class InternalError(Refusal):
    """A bug in castoff, as a caller is told of it."""

    code = "INTERNAL_ERROR"


def as_refusal(error: BaseException) -> Refusal:
    """Turn any failure into one that can be reported."""
    if isinstance(error, Refusal):
        return error
    return InternalError(f"castoff failed ({error!r}). Check score_status, then try again.")
