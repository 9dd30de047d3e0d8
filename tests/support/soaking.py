"""Mixed calls on many scores at once, some cancelled, checked against what the replies said."""

import itertools
import random
from collections import Counter, defaultdict

import trio

from castoff.actors.score import records
from tests.support.client import ToolError
from tests.support.killing import stretches
from tests.support.scores import frame, score, tune

MEASURES = 8
CANCELLED_SHARE = 0.05
_WEIGHTS = {
    "layout_set_stretch": 30,
    "score_undo": 10,
    "score_redo": 5,
    "score_status": 15,
    "style_get": 8,
    "layout_inspect": 5,
    "score_render": 8,
    "score_compare": 2,
    "score_save": 10,
    "score_close": 5,
    "score_list": 2,
}


class Soak:
    def __init__(self, agent, work, seed):
        self._agent, self._work, self._chance = agent, work, random.Random(seed)
        self._handles = []
        # Every edit has a value of its own, so the history shows how often each was applied.
        self._values = (round(0.5 + n / 10_000, 4) for n in itertools.count() if n != 5000)
        self._answered = defaultdict(dict)
        self._unanswered = defaultdict(set)
        self._moves = defaultdict(Counter)
        self.counts = Counter()

    async def open(self, count):
        for number in range(count):
            content = score([frame(f"Study {number}"), *tune(MEASURES)])
            self._handles.append(await self._agent.open(content, f"study-{number}.mscx"))

    async def run(self, calls, parallel):
        turns = iter(range(calls))

        async def caller():
            for _ in turns:
                await self._one_call()

        async with trio.open_nursery() as nursery:
            for _ in range(parallel):
                nursery.start_soon(caller)

    def _arguments(self, tool, handle):
        if tool == "layout_set_stretch":
            return {"from": self._chance.randint(1, MEASURES), "value": next(self._values)}
        if tool == "score_save":
            return {"path": str(handle.path.with_suffix(".mscz")), "overwrite": True}
        return {"style_get": {"keys": ["spatium"]}, "score_render": {"dpi": 40}}.get(tool, {})

    async def _one_call(self):
        chance = self._chance
        handle = chance.choice(self._handles)
        (tool,) = chance.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
        arguments, outcome = self._arguments(tool, handle), "cancelled"
        patience = chance.random() ** 2 / 2 if chance.random() < CANCELLED_SHARE else 600
        with trio.move_on_after(patience):
            try:
                reply = await (self._agent if tool == "score_list" else handle).call(
                    tool, **arguments
                )
                outcome = "answered"
            except ToolError as error:
                # Nothing to undo, redo or compare with.
                if error.code not in ("INVALID_ARGUMENT", "NOT_FOUND") or arguments:
                    raise
                outcome = "refused"
        assert outcome != "cancelled" or patience < 600, f"{tool} was never answered"
        self.counts[outcome] += 1
        if tool in ("score_undo", "score_redo"):
            self._moves[handle.id][outcome] += 1
        elif tool == "layout_set_stretch" and outcome == "answered":
            self._answered[handle.id][arguments["value"]] = reply["version"]
        elif tool == "layout_set_stretch":
            self._unanswered[handle.id].add(arguments["value"])

    async def verify(self):
        for handle in self._handles:
            saved = handle.path.with_name(f"{handle.id}.mscz")
            await handle.call("score_save", path=str(saved))
            assert stretches(saved.read_bytes()) == self._replayed(handle.id)

    def _replayed(self, score_id):
        log = (self._work / "scores" / score_id / "history.log").read_bytes()
        music, now, applied, moves = {0: (1.0,) * MEASURES}, 0, {}, 0
        for record in map(records.decode, log.splitlines()):
            if isinstance(record, records.Edited):
                (edit,) = record.changes[0].added
                assert edit.value not in applied, "an edit was applied twice"
                assert (record.parent, record.version) == (now, len(music))
                applied[edit.value], at = record.version, edit.measure
                music[record.version] = (*music[now][: at - 1], edit.value, *music[now][at:])
            else:
                moves += 1
            now = record.version
        answered, asked = self._answered[score_id], self._moves[score_id]
        assert answered.items() <= applied.items(), "an edit was lost"
        assert set(applied) - set(answered) <= self._unanswered[score_id]
        assert asked["answered"] <= moves <= asked["answered"] + asked["cancelled"]
        self.counts["edits"] += len(applied)
        return music[now]
