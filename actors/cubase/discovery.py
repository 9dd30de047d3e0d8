"""Which Cubase may be addressed. Does no I/O and keeps no time.

Every Cubase on a port hears every frame, so each load of the script has a random id. An id is
*live* once it has answered discovery or announced a connection. It becomes the *target* only by
answering discovery while no other is live.
"""

import msgspec

from castoff.actors.cubase.protocol import (
    BridgeError,
    Code,
    Event,
    Failure,
    Incoming,
    Problem,
    convert,
    malformed,
)

# Two are enough to refuse. The rest only lets a crowd leave one by one.
MAX_LIVE = 64


class _Connection(msgspec.Struct):
    """The data of a `connection.changed` event."""

    connected: bool


class Roster:
    """The instances that are live, and the one that is the target."""

    def __init__(self) -> None:
        self.target: str | None = None
        self._live: dict[str, bool] = {}  # for each id, whether it answered discovery
        self._discovery: str | None = None
        self._first_problem: Problem | None = None

    def forget(self) -> None:
        """Know nothing, so that the next request starts with discovery."""
        self.target = self._discovery = None
        self._live.clear()

    def begin_discovery(self, request_id: str) -> None:
        """Start to count the answers to this request."""
        self._discovery = request_id
        self._first_problem = None
        # An answer to a discovery that was cut short shows life, but cannot select.
        self._live = dict.fromkeys(self._live, False)

    def hear(self, source: str, message: Incoming) -> None:
        """Take note of any message, whether or not a request is waiting."""
        if isinstance(message, Event):
            if message.event != "connection.changed":
                return
            if convert(message.data, _Connection).connected:
                self._note(source, answered=False)
            else:
                self._live.pop(source, None)
                if source == self.target:
                    self.target = None
        elif message.id != self._discovery:
            return
        elif isinstance(message, Failure):
            self._first_problem = self._first_problem or message.error
        elif message.result.get("instance_id") == source:
            # This holds after discovery has ended too: a slow second Cubase is still a second.
            self._note(source, answered=True)
        else:
            raise malformed("an answer to discovery names another instance than its sender")

    def end_discovery(self) -> str:
        """Select the one instance that answered."""
        self.refuse_rivals()
        self.target = next((source for source, answered in self._live.items() if answered), None)
        if self.target is not None:
            return self.target
        self.forget()
        if self._first_problem is not None:
            raise BridgeError(self._first_problem.code, self._first_problem.message)
        raise BridgeError(
            Code.NOT_CONNECTED,
            "No Cubase answered. Start Cubase with the CubaseMCP MIDI Remote script, which "
            "`castoff serve --install-midi-remote` installs.",
        )

    def refuse_rivals(self) -> None:
        """Raise BUSY if more than one instance is live."""
        if (count := len(self._live)) > 1:
            # A Cubase that crashed never says goodbye, so the next call counts them afresh.
            self.forget()
            raise BridgeError(
                Code.BUSY,
                f"{count} Cubase instances are on the MIDI ports, so the request was not sent. "
                "Leave one running and call again.",
            )

    def _note(self, source: str, *, answered: bool) -> None:
        """Count an instance as live."""
        if source in self._live or len(self._live) < MAX_LIVE:
            self._live[source] = answered or self._live.get(source, False)
