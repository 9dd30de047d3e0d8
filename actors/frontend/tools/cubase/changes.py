"""What the tools that change something share: arguments, replies, and the check of a slot."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta

from castoff.actors.cubase.project import LEVEL_DECIMALS, Bank, Row, Time
from castoff.actors.cubase.protocol import BridgeError, Code

Level = Annotated[float, Meta(ge=0, le=1)]
# A place as {"bars", "beats"}. A Struct's schema would be repeated in full at each use.
Beat = dict[str, int]


class Change(msgspec.Struct, frozen=True):
    """Values before and after a write, and whether Cubase reported all that were asked for."""

    before: dict[str, Any]
    after: dict[str, Any]
    # None if nothing was to be written.
    confirmed: bool | None


def beat_of(time: Time | None) -> Beat | None:
    """Give the bar and beat of a time that Cubase has reported."""
    return None if time is None else {"bars": time.bars, "beats": time.beats}


def given(args: msgspec.Struct, *names: str) -> dict[str, Any]:
    """Pick those of the named arguments that were sent, as fine as the script reports them."""
    values = {name: value for name in names if (value := getattr(args, name)) is not UNSET}
    return {k: round(v, LEVEL_DECIMALS) if isinstance(v, float) else v for k, v in values.items()}


def values_of(reading: object, *names: str) -> dict[str, Any]:
    """Pick the named fields of a reading. With no reading, each is unknown."""
    return {name: None if reading is None else getattr(reading, name) for name in names}


def stale(what: str) -> BridgeError:
    """Make the error for a slot that is not what the caller thinks it is."""
    return BridgeError(
        Code.TRACK_NOT_FOUND, f"{what}, so nothing was written. Call cubase_get_tracks again."
    )


def named_row(bank: Bank[Row], name: str, slot: str) -> Row:
    """Give the one row that was read, if it has this name. `slot` says in words which it is."""
    if not bank.rows:
        raise stale(f"{slot} is empty, or Cubase has not reported it")
    if bank.rows[0].name != name:
        raise stale(f"{slot} is {bank.rows[0].name!r}")
    return bank.rows[0]
