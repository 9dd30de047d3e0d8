"""Whatever happens in a week, the directory ends as a fresh run with the same mends leaves it."""

import random

import pytest
import trio

from castoff.actors import saveguard
from castoff.actors.concert.publishing import UNFINISHED, Publisher
from castoff.engraving.errors import StorageFailed
from tests.actors.concert.week import Concert

MENDS = [
    ("marks_add", {"marks": [{"kind": "dynamic", "measure": 5, "text": "ff"}]}),
    ("marks_add", {"part": "Cello", "marks": [{"kind": "text", "measure": 4, "text": "tip"}]}),
    ("layout_set_break", {"part": "Cello", "measures": [3], "kind": "line"}),
    ("parts_assign", {"instrument": 1, "from": 4, "players": [2]}),
    ("style_set", {"part": "Flute 1", "values": {"spatium": 1.9}}),
]
OPTIONS = {"impose": (True, False), "paper": ("a4", "letter"), "binding": ("booklet", "tablet")}


def dying_after(monkeypatch, writes):
    """Let so many more writes and moves happen. The next does half its work, and is the last."""
    left = [writes]

    def dying(method):
        def call(guard, files, *others):
            left[0] -= 1
            if left[0] >= 0:
                return method(guard, files, *others)
            if left[0] == -1:
                method(guard, dict(list(files.items())[: len(files) // 2]), *others)
            raise StorageFailed("It was killed.")

        return call

    for name in ("_write", "_tidy"):
        monkeypatch.setattr(saveguard.SaveGuard, name, dying(getattr(saveguard.SaveGuard, name)))


class Week:
    def __init__(self, agent, chance):
        self.concert, self.chance = Concert(agent), chance
        self.titles, self.options, self.mends, self.theirs = ["Alpha", "Beta"], {}, [], None

    async def prepare(self):
        reply = await self.concert.prepare(*self.titles, **self.options)
        assert "failure" not in reply["counts"]

    async def revise(self):
        self.concert.revise(self.chance.choice(self.titles), self.chance.choice(["f5", "g5"]))

    async def reorder(self):
        self.titles.reverse()

    async def drop_or_add(self):
        self.titles = self.chance.sample(["Alpha", "Beta", "Gamma"], self.chance.choice([1, 2]))

    async def change_an_option(self):
        name = self.chance.choice(sorted(OPTIONS))
        self.options[name] = self.chance.choice(OPTIONS[name])

    async def mend(self):
        await self.prepare()
        title, (tool, arguments) = self.chance.choice(self.titles), self.chance.choice(MENDS)
        await self.concert.mend(title, tool, **arguments)
        self.mends.append((title, tool, arguments))

    async def kill(self):
        before = self.concert.pages()
        with pytest.MonkeyPatch.context() as patch:
            dying_after(patch, self.chance.randrange(7))
            await self.concert.prepare(*self.titles, **self.options)
        after = self.concert.pages()
        await self.prepare()
        assert UNFINISHED in after or after in (before, self.concert.pages())


def replace_a_pdf(concert):
    (part,) = concert.out.glob("01 */Parts/03 Cello.pdf")
    part.write_bytes((part.parent / "01 Flute 1.pdf").read_bytes())


@pytest.mark.parametrize("seed", range(4))
async def test_any_week_ends_as_a_fresh_run_does(agent, seed):
    week = Week(agent, chance := random.Random(seed))
    await week.prepare()
    changes = [week.revise, week.reorder, week.drop_or_add, week.change_an_option, week.mend]
    for change in chance.sample([*changes, week.mend], 5):
        await change()
        await chance.choice([week.prepare, week.kill, trio.lowlevel.checkpoint])()
    await week.prepare()
    fresh = Concert(agent, "fresh")
    await fresh.prepare(*week.titles, **week.options)
    for title, tool, arguments in (mend for mend in week.mends if mend[0] in week.titles):
        await fresh.mend(title, tool, **arguments)
    await fresh.prepare()
    assert week.concert.pages() == fresh.pages()
    for each in (week.concert, fresh):
        replace_a_pdf(each)
        await each.prepare(*week.titles[::-1], **week.options)
    assert week.concert.pages() == fresh.pages()


@pytest.mark.parametrize("writes", range(6))
async def test_after_a_kill_reprint_is_against_the_last_finished_run(agent, monkeypatch, writes):
    concert = Concert(agent)
    await concert.prepare("Alpha")
    concert.revise("Alpha", "f5")
    with monkeypatch.context() as patch:
        dying_after(patch, writes)
        assert (await concert.prepare())["code"] == "STORAGE_FAILED"
    reply = await concert.prepare()
    assert "Players/Flute 1.pdf" in [each["file"] for each in reply["reprint"]]
    assert UNFINISHED not in concert.pages()


async def test_a_second_run_into_one_directory_is_refused(agent):
    concert = Concert(agent)
    async with Publisher(agent.services.guard, concert.out).locked():
        assert (await concert.prepare("Alpha"))["code"] == "BUSY"
    assert not concert.out.exists()
