"""Kills a server at random moments of its work, and checks what the next one finds."""

import io
import random
import time
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from xml.etree import ElementTree

from castoff.engraving.score import archive, intake
from tests.support import wire
from tests.support.scores import score, tune

MEASURES = 6


def stretches(data):
    """Of an .mscz, which must be whole. Read without castoff."""
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        assert zipped.testzip() is None
        staff = ElementTree.fromstring(zipped.read("score.mscx")).find("Score/Staff")
    return tuple(float(measure.findtext("stretch", "1")) for measure in staff.iter("Measure"))


@dataclass(frozen=True)
class State:
    """What should be true, by the replies alone."""

    line: tuple = ((0, (1.0,) * MEASURES),)
    at: int = 0
    next_version: int = 1
    files: dict = field(default_factory=dict)

    @property
    def music(self):
        return self.line[self.at][1]


def _step(state, targets, chance):
    """A call, and the state after it."""
    kind = chance.choice(["edit", "edit", "undo", "redo", "save", "save"])
    if kind == "undo" and state.at:
        return "score_undo", {}, replace(state, at=state.at - 1)
    if kind == "redo" and state.at < len(state.line) - 1:
        return "score_redo", {}, replace(state, at=state.at + 1)
    if kind == "save":
        target = chance.choice(targets)
        after = replace(state, files=state.files | {target: state.music})
        return "score_save", {"path": str(target), "overwrite": True}, after
    # Few states, so that most layouts are cached and the time goes on writing.
    measure, music = chance.randrange(2), list(state.music)
    music[measure] = 3 - music[measure]
    line = (*state.line[: state.at + 1], (state.next_version, tuple(music)))
    after = State(line, state.at + 1, state.next_version + 1, state.files)
    return "layout_set_stretch", {"from": measure + 1, "value": music[measure]}, after


def _found(server, score_id, folder, targets):
    status = server.call("score_status", score_id=score_id)
    assert not status["originalChanged"], "it took its own save for the user's"
    assert "damaged" not in str(status["warnings"])
    check = folder / "check.mscz"
    server.call("score_save", score_id=score_id, path=str(check))
    music = stretches(check.read_bytes())
    check.unlink()
    for backup in folder.glob("*.bak-*"):
        stretches(backup.read_bytes())
        backup.unlink()
    files = {target: stretches(target.read_bytes()) for target in targets if target.exists()}
    return (status["version"], music), status["canUndo"], status["canRedo"], files


def _expected(state):
    return state.line[state.at], state.at, len(state.line) - 1 - state.at, state.files


def kill_repeatedly(env, folder, kills, seed, launch=wire.launch):
    """Counts of what happened. Fails if an acknowledged edit is lost or a file is partial."""
    chance, counts = random.Random(seed), Counter()
    original, copy = targets = [folder / "original.mscz", folder / "copy.mscz"]
    files = archive.unzip(intake.recognise(score(tune(MEASURES))).data)
    original.write_bytes(archive.zipped(files | {"Pictures/a.png": chance.randbytes(300_000)}))
    state = State(files={original: (1.0,) * MEASURES})
    with wire.Server(env, launch) as server:
        score_id = server.call("score_open", path=str(original))["score_id"]
    possible, took = [state], {}
    for life in range(kills + 1):
        with wire.Server(env, launch) as server:
            found = _found(server, score_id, folder, targets)
            matching = [each for each in possible if _expected(each) == found]
            assert matching, f"after kill {life}: {found} is none of {possible}"
            state = matching[0]
            counts["unanswered calls that had taken effect"] += state is not possible[0]
            if life == kills:
                break
            if chance.random() < 0.3:
                copy.unlink(missing_ok=True)
                state = replace(state, files={original: state.files[original]})
            for _ in range(chance.randint(4, 16)):
                tool, arguments, state = _step(state, targets, chance)
                start = time.monotonic()
                server.call(tool, score_id=score_id, **arguments)
                took[tool] = time.monotonic() - start
                counts["acknowledged calls"] += 1
            tool, arguments, after = _step(state, targets, chance)
            number = server.send(tool, score_id=score_id, **arguments)
            time.sleep(chance.random() * took.get(tool, 0.01))
            server.process.kill()
            server.process.wait()
            answer = server.answer(number)
            possible = [after] if answer and wire.reply_of(answer) else [state, after]
            counts["kills just after a reply" if answer else f"kills in {tool}"] += 1
    counts["temporary files left"] = len(list(folder.glob(".castoff-*")))
    wire.wait_for(lambda: not wire.engine_processes(env))
    return counts
