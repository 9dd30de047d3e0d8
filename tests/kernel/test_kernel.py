import pytest
import trio
import trio.testing

from castoff.kernel import Actor, ActorDied, ActorStopped, Ask, RankViolation, supervise
from castoff.kernel.supervisor import MAX_RESTARTS


class Do(Ask[object], frozen=True):
    action: object


class Doer(Actor):
    def __init__(self):
        self.poison = trio.Event()

    async def live(self, task_status):
        task_status.started()
        await self.poison.wait()
        raise RuntimeError("poisoned")

    async def handle(self, message):
        return await message.action(self)


async def identity(actor):
    return actor


async def die(actor):
    actor.poison.set()
    await trio.sleep_forever()


@pytest.mark.parametrize(("workers", "seconds"), [(1, 4), (4, 1)])
async def test_workers_bound_what_runs_at_once(autojump_clock, workers, seconds):
    async with supervise() as supervisor:
        address = supervisor.spawn("a", Doer, rank=1, workers=workers, capacity=1)
        async with trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(address.ask, Do(lambda _: trio.sleep(1)))  # noqa: ASYNC105
    assert trio.current_time() == seconds


async def test_a_bug_fails_that_call_alone_and_comes_out_of_its_group():
    async def fail(_):
        async with trio.open_nursery():
            raise KeyError("bug")

    async with supervise() as supervisor:
        address = supervisor.spawn("a", Doer, rank=1)
        before = await address.ask(Do(identity))
        with pytest.raises(KeyError):
            await address.ask(Do(fail))
        assert await address.ask(Do(identity)) is before


async def test_cancelling_reaches_the_handler_and_skips_what_is_queued(autojump_clock):
    seen = []

    async def hang(_):
        try:
            await trio.sleep_forever()
        finally:
            seen.append("unwound")

    async with supervise() as supervisor:
        address = supervisor.spawn("a", Doer, rank=1)
        with trio.move_on_after(1):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(address.ask, Do(hang))
                nursery.start_soon(address.ask, Do(hang))
        await address.ask(Do(identity))
    assert seen == ["unwound"]


async def test_an_ask_only_goes_downward():
    async with supervise() as supervisor:
        low = supervisor.spawn("low", Doer, rank=1)
        high = supervisor.spawn("high", Doer, rank=2)
        assert await high.ask(Do(lambda _: low.ask(Do(identity))))
        with pytest.raises(RankViolation):
            await low.ask(Do(lambda _: high.ask(Do(identity))))


async def test_a_dead_actor_is_rebuilt_a_bounded_number_of_times():
    async with supervise() as supervisor:
        address = supervisor.spawn("a", Doer, rank=1)
        lives = []
        for _ in range(MAX_RESTARTS + 1):
            lives.append(await address.ask(Do(identity)))
            with pytest.raises(ActorDied):
                await address.ask(Do(die))
        assert len(set(lives)) == MAX_RESTARTS + 1
        with pytest.raises(ActorDied, match="keeps dying: poisoned"):
            await address.ask(Do(identity))


async def test_stopping_answers_everyone():
    errors = []

    async def ask(address):
        with pytest.raises((ActorDied, ActorStopped)) as caught:
            await address.ask(Do(lambda _: trio.sleep_forever()))  # noqa: ASYNC105
        errors.append(caught.type)

    async with supervise() as supervisor, trio.open_nursery() as nursery:
        address = supervisor.spawn("a", Doer, rank=1, capacity=1)
        for _ in range(3):  # one handled, one queued, one waiting for room
            nursery.start_soon(ask, address)
        await trio.testing.wait_all_tasks_blocked()
        await supervisor.stop(address)
    assert (errors.count(ActorDied), errors.count(ActorStopped)) == (1, 2)


async def test_actors_stop_in_reverse_order_when_the_body_is_cancelled(autojump_clock):
    stopped = []

    class Named(Doer):
        def __init__(self, name):
            self.name = name

        async def live(self, task_status):
            task_status.started()
            try:
                await trio.sleep_forever()
            finally:
                stopped.append(self.name)

    with trio.move_on_after(1):
        async with supervise() as supervisor:
            for name in "abc":
                supervisor.spawn(name, lambda name=name: Named(name), rank=1)
            await trio.sleep_forever()
    assert stopped == ["c", "b", "a"]
