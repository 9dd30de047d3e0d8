"""A worker process: reads a step from its input, does it, and writes back what came of it."""

import logging
import os
import sys
from typing import BinaryIO

import trio

from castoff.actors.concert import parcels
from castoff.actors.jobs.workshop import Bench, start_bench
from castoff.actors.support import memory
from castoff.actors.support.signals import stop_signals
from castoff.engraving.errors import Refusal, as_refusal
from castoff.engraving.score.document import Document
from castoff.kernel import Supervisor, sole_exception, supervise

log = logging.getLogger(__name__)


def _read(requests: BinaryIO) -> bytes:
    """Read a parcel's body. It is empty once the main process has gone."""
    head = requests.read(parcels.LENGTH.size)
    return requests.read(*parcels.LENGTH.unpack(head)) if head else b""


async def _serve(supervisor: Supervisor, requests: BinaryIO, replies: BinaryIO) -> None:
    bench: Bench | None = None
    # One piece's documents are held, so that each is read once. They go when the next is begun.
    held: list[Document] = []
    while body := await trio.to_thread.run_sync(_read, requests, abandon_on_cancel=True):
        settings, piece, step, args, named = parcels.unpack(body)
        bench = bench or start_bench(supervisor, settings)[1]
        try:
            reply = await step(bench, *args, **named)
        except Exception as raised:
            if not isinstance(error := sole_exception(raised), Refusal):
                log.exception("A step failed")
            reply = as_refusal(error)
        replies.write(parcels.pack(reply))
        replies.flush()
        held[:] = [each for each in parcels.documents() if piece in (each, each.full_score)]


async def _run(requests: BinaryIO, replies: BinaryIO) -> None:
    async with supervise() as supervisor, trio.open_nursery() as nursery:

        async def stop_on_signal() -> None:
            with trio.open_signal_receiver(*stop_signals()) as signals:
                await anext(signals)
            nursery.cancel_scope.cancel()

        nursery.start_soon(stop_on_signal)
        await _serve(supervisor, requests, replies)
        nursery.cancel_scope.cancel()


def main() -> None:
    """Serve until the input ends or a signal comes, and then stop the engine."""
    memory.tune()
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    trio.run(_run, sys.stdin.buffer, replies)
    os._exit(0)  # A thread may still be waiting for input, or computing.


if __name__ == "__main__":
    main()
