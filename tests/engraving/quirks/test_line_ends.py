import pytest

from castoff.engraving.quirks.line_ends import drop_stray_ends, release_first
from castoff.engraving.score import xml
from tests.support.musicxml import direction

STEPS = {">": "forward", "<": "backup"}


def left(*measures, line="pedal"):
    """The types of the signs that stay. Each measure is of types and steps in time."""

    def written(token):
        if token in STEPS:
            return f"<{STEPS[token]}><duration>2</duration></{STEPS[token]}>"
        kind, _, number = token.partition("#")
        return direction(f'<{line} type="{kind}" number="{number or 1}"/>')

    bars = "".join(f"<measure>{''.join(map(written, m.split()))}</measure>" for m in measures)
    root = xml.parse(f"<score-partwise><part>{bars}</part></score-partwise>".encode())
    release_first(root)
    drop_stray_ends(root)
    return " ".join(sign.get("type") for sign in root.iter(line))


@pytest.mark.parametrize("line", ["pedal", "dashes", "bracket"])
def test_a_second_end_goes(line):
    assert left("start > stop", "stop", "start > stop", line=line) == "start stop start stop"


def test_dashes_that_never_end_go():
    assert left("start >", "start > stop", "start >", line="dashes") == "start stop"


def test_an_end_at_the_moment_of_the_next_start_goes():
    assert left("stop start > stop") == "start stop"


def test_an_end_stays_if_a_later_voice_has_its_start():
    found = left("> stop < crescendo", "stop", "diminuendo > stop", line="wedge")
    assert found == "stop crescendo diminuendo stop"


def test_a_pedal_change_goes_on_to_a_release():
    assert left("start > change", "continue > stop") == "start change continue stop"


def test_lines_of_other_numbers_have_their_own_ends():
    found = left("crescendo crescendo#2 > stop stop#2 stop#3", line="wedge")
    assert found == "crescendo crescendo stop stop"


def test_a_release_goes_before_the_start_that_is_written_ahead_of_it():
    found = left("start >", "start stop >", "start stop > stop")
    assert found == "start stop start stop start stop"
