"""Builds tiny scores, in MuseScore 4.7's own format.

    score([bar(), bar(note(60, inside=lyric("la")) * 4, breaks="line")], style={"spatium": 2})

Each positional argument of `score` is one instrument's measures. Everything is plain XML text,
so a test can put any element anywhere.
"""

import itertools
import re
from xml.sax.saxutils import escape

from castoff.engraving.drafts.version import Score
from castoff.engraving.score import intake
from tests.support.release import FILE_VERSION

_TPC = (14, 21, 16, 11, 18, 13, 20, 15, 22, 17, 12, 19)
_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def note(pitch=67, length="quarter", inside=""):
    head = f"<Note><pitch>{pitch}</pitch><tpc>{_TPC[pitch % 12]}</tpc></Note>"
    return f"<Chord><durationType>{length}</durationType>{inside}{head}</Chord>"


def rest(length="measure"):
    duration = "<duration>4/4</duration>" if length == "measure" else ""
    return f"<Rest><durationType>{length}</durationType>{duration}</Rest>"


def lyric(text):
    return f"<Lyrics><text>{escape(text)}</text></Lyrics>"


def layout_breaks(kinds):
    return "".join(f"<LayoutBreak><subtype>{k}</subtype></LayoutBreak>" for k in kinds.split())


def bar(music=None, *, breaks="", properties="", length=None):
    """A measure of 4/4, by default four quarters. `breaks` is such as "section page"."""
    size = f' len="{length}"' if length else ""
    voice = note() * 4 if music is None else music
    return (
        f"<Measure{size}><eid/>{properties}{layout_breaks(breaks)}<voice>{voice}</voice></Measure>"
    )


def pickup():
    return bar(note(), properties="<irregular>1</irregular>", length="1/4")


def measure_repeat(count):
    """The measures that share one repeat sign, which MuseScore keeps on one system."""
    return [
        bar(
            rest(),
            properties=f"<measureRepeatCount>{n}</measureRepeatCount>",
            breaks="nobreak" if n < count else "",
        )
        for n in range(1, count + 1)
    ]


def frame(text="Title", *, breaks="", height=10):
    words = f"<Text><style>title</style><text>{escape(text)}</text></Text>"
    return f"<VBox><height>{height}</height><eid/>{words}{layout_breaks(breaks)}</VBox>"


def tune(count, *, break_every=0):
    """Measures of varied width."""
    patterns = [
        note(67) * 4,
        note(69, "eighth") * 8,
        note(64, "half") * 2,
        note(72, "16th") * 4 + note(71) * 3,
        note(65, "whole"),
        note(67, "eighth") * 4 + note(62, "half"),
        note(74, "16th") * 8 + note(72) * 2,
    ]
    return [
        bar(patterns[i * i % 11 % 7], breaks="line" if break_every and i % break_every == 0 else "")
        for i in range(1, count + 1)
    ]


def _eid(number):
    return "".join(_DIGITS[int(digit)] for digit in f"{number}1") + "_B"


def score(*staves, style=None, names=None, version=FILE_VERSION, locks=(), extra=""):
    """The bytes of an .mscx. Frames go among the first instrument's measures."""
    names = names or [f"Player {n}" for n in range(1, len(staves) + 1)]
    time = "<voice><TimeSig><sigN>4</sigN><sigD>4</sigD></TimeSig>"
    parts = "".join(
        f'<Part id="{n}"><Staff id="{n}"><eid/><StaffType group="pitched"><name>stdNormal</name>'
        f"</StaffType></Staff><trackName>{escape(name)}</trackName><Instrument>"
        f"<longName>{escape(name)}</longName><trackName>{escape(name)}</trackName>"
        '<Channel><program value="0"/></Channel></Instrument></Part>'
        for n, name in enumerate(names, 1)
    )
    music = ""
    for n, measures in enumerate(staves, 1):
        body = "".join(measures).replace("<voice>", time, 1)
        music += f'<Staff id="{n}">{body if n == 1 else body.replace("<eid/>", "")}</Staff>'
    counter = itertools.count(1)
    music = re.sub("<eid/>", lambda _: f"<eid>{_eid(next(counter))}</eid>", parts + music)
    ids = re.findall(r"<Measure[^>]*><eid>(\w+)", music)
    held = "".join(
        f"<systemLock><startMeasure>{ids[a - 1]}</startMeasure>"
        f"<endMeasure>{ids[b - 1]}</endMeasure></systemLock>"
        for a, b in locks
    )
    values = "".join(f"<{key}>{value}</{key}>" for key, value in (style or {}).items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<museScore version="{version}"><Score>'
        f"<Division>480</Division><Style>{values}</Style>{extra}{music}"
        f"{f'<SystemLocks>{held}</SystemLocks>' if held else ''}</Score></museScore>"
    ).encode()


def as_score(mscx):
    """As the embedded engine would take it, with no engine."""
    return Score.of(intake.recognise(mscx).data)


def as_draft(mscx):
    return as_score(mscx).full
