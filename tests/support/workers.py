"""Keeps the embedded engine's workers up from one test to the next.

A new worker takes seconds of computing to start and warm up, and a warm one a tenth of a second
for a small score. Each test has an event loop of its own, so the pool that holds these workers
runs in another thread. The rest of a test's server is still its own.
"""

import threading
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

import trio

from castoff.actors.pool.actor import Pool
from castoff.kernel import supervise


class SharedPool:
    """Stands in for a pool's address, in any event loop."""

    def __init__(self, address, token):
        self._address, self._token = address, token

    async def ask(self, message):
        """A job whose caller is cancelled runs on to its end, which spares its worker."""
        job = partial(trio.from_thread.run, self._address.ask, message, trio_token=self._token)
        return await trio.to_thread.run_sync(job, abandon_on_cancel=True)


@contextmanager
def shared_pool(settings):
    started, done = Future(), trio.Event()

    async def serve():
        async with supervise() as supervisor:
            slots = settings.max_parallel
            address = supervisor.spawn("pool", lambda: Pool(settings), rank=1, workers=slots)
            started.set_result((address, trio.lowlevel.current_trio_token()))
            await done.wait()

    thread = threading.Thread(target=trio.run, args=(serve,), daemon=True)
    thread.start()
    address, token = started.result()
    try:
        yield SharedPool(address, token)
    finally:
        token.run_sync_soon(done.set)
        thread.join()
