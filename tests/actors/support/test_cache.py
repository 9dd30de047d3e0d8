import trio

from castoff.actors.support.cache import Cache


def test_the_least_recently_used_gives_way():
    cache = Cache[str](5, len)
    cache.put("a", "aa")
    cache.put("b", "bb")
    cache.peek("a")
    cache.put("c", "cc")
    assert [cache.peek(key) for key in "abc"] == ["aa", None, "cc"]


async def test_one_caller_makes_a_value_and_the_next_takes_over_if_it_leaves(autojump_clock):
    cache, starts, got = Cache[str](5), [], []

    async def make():
        starts.append(trio.current_time())
        await trio.sleep(10)
        return "value"

    async def get(patience):
        with trio.move_on_after(patience):
            got.append(await cache.get("key", make))

    async with trio.open_nursery() as nursery:
        for patience in (5, 100, 100):
            nursery.start_soon(get, patience)
            await trio.sleep(1)
    assert (starts, got) == ([0, 5], ["value", "value"])
