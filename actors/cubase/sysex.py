"""Messages as System Exclusive frames. Does no I/O.

    F0 7D 43 4D 43 50 01   07 0B 02 02 ...   F7
       |  C  M  C  P  v1   {     "
       the non-commercial maker's id

MIDI data bytes have seven bits, so each byte of JSON travels as two nibbles, the high one first.
"""

import re
from typing import Literal

import msgspec

from castoff.actors.cubase.protocol import Incoming, Request, Text, decode, malformed

START, END = b"\xf0", b"\xf7"
HEADER = b"\x7dCMCP\x01"
# The protocol's limits.
MAX_JSON_BYTES = 65_536
MAX_PAYLOAD_BYTES = 2 * MAX_JSON_BYTES
MAX_INSTANCE_ID_BYTES = 128

_NIBBLES, _DIGITS = bytes(range(16)), b"0123456789abcdef"
_TO_NIBBLES = bytes.maketrans(_DIGITS, _NIBBLES)
_TO_DIGITS = bytes.maketrans(_NIBBLES, _DIGITS)
# Clock and other real-time bytes may fall anywhere, even inside a frame, and do not end it.
_REAL_TIME = bytes(range(0xF8, 0x100))
_FIRST_STATUS_BYTE = 0x80
_STATUS_OR_DATA = re.compile(rb"[\x80-\xff]|[\x00-\x7f]+")


class ToCubase(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A request, with the instance that it is for. Discovery is for none."""

    midi_transport_version: Literal[1]
    target_instance_id: str | None
    message: Request


class FromCubase(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A message, with the instance that sent it."""

    midi_transport_version: Literal[1]
    source_instance_id: Text
    message: Incoming

    def __post_init__(self) -> None:
        if len(self.source_instance_id.encode()) > MAX_INSTANCE_ID_BYTES:
            raise ValueError(f"the instance id is over {MAX_INSTANCE_ID_BYTES} bytes")


_FROM_CUBASE = msgspec.json.Decoder(FromCubase)


def pack(data: bytes) -> bytes:
    """Make the whole frame that carries `data`."""
    return START + HEADER + data.hex().encode().translate(_TO_NIBBLES) + END


def unpack(payload: bytes) -> bytes:
    """Give the data in a payload, which is what lies between a frame's header and its end."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise malformed(f"a frame holds over {MAX_JSON_BYTES} bytes")
    if len(payload) % 2 or payload.translate(None, _NIBBLES):
        raise malformed("a frame is not made of pairs of nibbles")
    return bytes.fromhex(payload.translate(_TO_DIGITS).decode())


def write(request: Request, target: str | None) -> bytes:
    """Make the frame of a request to `target`."""
    return pack(msgspec.json.encode(ToCubase(1, target, request)))


def read(payload: bytes) -> FromCubase:
    """Decode a payload from Cubase, or raise PROTOCOL_ERROR."""
    return decode(unpack(payload), _FROM_CUBASE)


class Reassembler:
    """Finds this protocol's payloads in MIDI bytes, however a driver has cut them up."""

    def __init__(self) -> None:
        self._frame: bytearray | None = None  # None outside a frame, and in a foreign one

    def feed(self, chunk: bytes) -> list[bytes]:
        """Take more bytes, and give the payloads that they complete.

        An oversize one comes out as soon as it is a byte too long, for `unpack` to refuse, so a
        frame that never ends holds no more memory than a legal one.
        """
        payloads = []
        longest = len(HEADER) + MAX_PAYLOAD_BYTES
        for piece in _STATUS_OR_DATA.findall(chunk.translate(None, _REAL_TIME)):
            frame, self._frame = self._frame, None
            if piece == START:
                self._frame = bytearray()
            elif frame is None:
                continue
            elif piece[0] < _FIRST_STATUS_BYTE:
                frame += piece[: longest + 1 - len(frame)]
                if not HEADER.startswith(frame[: len(HEADER)]):
                    continue
                if len(frame) > longest:
                    payloads.append(bytes(frame[len(HEADER) :]))
                else:
                    self._frame = frame
            elif piece == END and frame.startswith(HEADER):
                payloads.append(bytes(frame[len(HEADER) :]))
        return payloads
