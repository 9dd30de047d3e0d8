"""The part of MuseScore's extension API that castoff uses, under MuseScore's own names.

What is not here is undefined to the extension. The ways of the real one that are kept:

- An edit counts only between `startCmd` and `endCmd`.
- After an edit, later systems keep the heights to which they were spread on their old pages.
- The log escapes quotes.
- Writing over an SVG page crashes.
"""

import os
import shutil
import signal
from types import SimpleNamespace

from tests.actors.engraver.simulation import exports
from tests.actors.engraver.simulation.host import Module, ScriptError
from tests.support.toy import pages as toy_pages

LAYOUT_BREAK = 6
BREAK_TYPES = ("page", "line", "section", "nobreak")


class LayoutBreak:
    name = "LayoutBreak"

    def __init__(self, kind="page", measure=None):
        self.layoutBreakType = BREAK_TYPES.index(kind)
        self._measure = measure


class Measure:
    def __init__(self, score, measure):
        self._score, self._measure = score, measure
        self.tick = SimpleNamespace(ticks=measure.tick)
        self.nextMeasure = None

    @property
    def elements(self):
        breaks = [LayoutBreak(kind, self) for kind in sorted(self._measure.breaks)]
        return [SimpleNamespace(name="Spacer"), *breaks]

    @property
    def userStretch(self):
        return self._measure.stretch

    @userStretch.setter
    def userStretch(self, value):
        if self._score._touch("stretch", self._measure):
            self._measure.stretch = value

    def add(self, mark):
        if self._score._touch("break", self._measure):
            self._measure.breaks.add(BREAK_TYPES[mark.layoutBreakType])

    def _remove(self, mark):
        if self._score._touch("break", self._measure):
            self._measure.breaks.remove(BREAK_TYPES[mark.layoutBreakType])


class Score:
    def __init__(self, piece, build):
        self._piece, self._build = piece, build
        self._pages = toy_pages.lay_out(piece)
        # The ticks of the measures that the open command has edited. None outside a command.
        self._touched = None
        self._measures = [Measure(self, measure) for measure in piece.measures]
        for measure, following in zip(self._measures, self._measures[1:], strict=False):
            measure.nextMeasure = following
        self.firstMeasure, self.lastMeasure = self._measures[0], self._measures[-1]

    @property
    def npages(self):
        return len(self._pages)

    @property
    def pages(self):
        def system(row):
            first = None if row.is_frame else self._measures[row.content.span[0] - 1]
            return SimpleNamespace(firstMeasure=first)

        return [SimpleNamespace(systems=list(map(system, page.rows))) for page in self._pages]

    def startCmd(self):
        self._touched = []

    def endCmd(self):
        touched, self._touched = self._touched, None
        self._build.note("command")
        if touched:
            self._lay_out_to(max(touched))

    def doLayout(self, start, end):
        self._lay_out_to(end.ticks)

    def _touch(self, edit, measure):
        """Enter an edit in the open command. False if this build ignores such edits."""
        if self._touched is None:
            raise ScriptError("The score was edited outside a command")
        self._touched.append(measure.tick)
        return edit not in self._build.ignores

    def _lay_out_to(self, tick):
        later = (row for page in self._pages for row in page.systems if row.content.ticks[0] > tick)
        self._pages = toy_pages.lay_out(self._piece, {r.content.span: r.swell for r in later})


class Globals:
    """What one run of the extension in `folder` sees."""

    def __init__(self, piece, folder, log, build):
        self._folder, self._log, self._build = folder, log, build
        self.curScore = Score(piece, build)
        self.api = SimpleNamespace(log=SimpleNamespace(info=self._info))
        self.Element = SimpleNamespace(
            LAYOUT_BREAK="LAYOUT_BREAK" if build.named_enums else LAYOUT_BREAK
        )

    def _info(self, text):
        escaped = text.replace('"', '\\"')
        with self._log.open("a") as log:
            log.write(f't | INFO | main | Api | "{escaped}"\n')

    def require(self, name):
        """A FIFO blocks this until someone opens its other end."""
        return Module((self._folder / name).read_text())

    def fractionFromTicks(self, ticks):
        return SimpleNamespace(ticks=ticks)

    def newElement(self, kind):
        return LayoutBreak() if kind == LAYOUT_BREAK else None

    def removeElement(self, element):
        element._measure._remove(element)

    def writeScore(self, score, path, kind):
        self._build.note(f"write {kind}")
        if self._build.refuses(kind):
            return False
        if kind == "mscz":
            shutil.copy("score.mscz", path)  # As it was loaded: castoff saves no live edit.
            return True
        for file, content in exports.files(score._piece.style, score._pages, path).items():
            if kind == "svg" and file.exists():
                os.kill(os.getpid(), signal.SIGKILL)
            file.write_bytes(content)
        return True
