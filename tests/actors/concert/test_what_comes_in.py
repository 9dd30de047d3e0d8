"""What a file says is on the page, whichever engine imports it."""

from pathlib import Path

import pytest

from tests.actors.concert.test_preparing import finished, texts
from tests.support.musicxml import direction, musicxml
from tests.support.notation import sounded
from tests.support.scores import as_score

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def prepare(agent):
    async def run(source):
        if isinstance(source, bytes):
            (path := agent.folder / "source.musicxml").write_bytes(source)
        else:
            path = CASES / source
        out = agent.folder / "out"
        reply = await finished(agent, "concert_prepare", paths=[str(path)], directory=str(out))
        return reply, next(out.glob("01 *"))

    return run


def saved(path):
    return as_score(path.read_bytes()).full


@pytest.mark.parametrize("name", ["tab-standard", "tab-capo", "tab-hidden-name"])
async def test_tablature_keeps_its_frets_capo_and_name(prepare, name):
    reply, piece = await prepare(f"{name}.musicxml")
    score = saved(piece / "Score.mscz")
    assert [fret.text for fret in score.document.tree().iterfind(".//Note/fret")] == [*"32013578"]
    assert ("Capo 2" in texts(piece / "Score.pdf")[0]) == (name == "tab-capo")
    assert (score.music.instruments[0].name.kind, reply["counts"].get("error", 0)) == ("Guitar", 0)


async def test_a_measure_of_the_wrong_length_opens_and_is_an_error(prepare):
    reply, _ = await prepare("overfull-bar.mscx")
    (need,) = (need for need in reply["needs"] if need["severity"] == "error")
    assert (need["kind"], need["measure"]) == ("measure_length", 1)
    assert "5 beats" in need["message"]


async def test_a_chord_symbol_with_no_text_is_not_missed(prepare):
    reply, _ = await prepare("empty-chord-symbol.mscx")
    assert "not_drawn" not in [need["kind"] for need in reply["needs"]]


async def test_a_pedal_diagram_in_a_rest_is_drawn_or_named(prepare, engine):
    reply, _ = await prepare("harp-pedals-in-rest.musicxml")
    lacking = [need for need in reply["needs"] if "pedal diagram" in need["message"]]
    assert bool(lacking) == (engine == "embedded")


async def test_a_doubling_is_named_by_the_instrument_taken_up(prepare):
    _, piece = await prepare("oboe-doubling-oboe.musicxml")
    assert (piece / "Parts" / "01 Oboe (doubling English Horn).pdf").exists()


async def test_a_player_who_comes_in_at_a_repeat_sign_has_its_notes(prepare):
    reply, piece = await prepare("split-measure-repeats.musicxml")
    (staff,) = saved(next(piece.glob("Editable/02 *"))).music.staves
    assert sounded(staff)[:10] == [*"-" * 8, *["f4 f4 g4 a4 c5"] * 2]
    assert not reply["counts"].get("error")


async def test_a_change_of_transposition_with_no_change_of_instrument_is_heard(prepare):
    def transposed(steps, semitones):
        own = f"<diatonic>{steps}</diatonic><chromatic>{semitones}</chromatic>"
        return f"<transpose>{own}</transpose>".encode()

    third = b'<measure number="3">'
    change = direction("<words>muta in A</words>").encode()
    change += b"<attributes>" + transposed(-2, -3) + b"</attributes>"
    source = musicxml().replace(b"Voice", b"Clarinet in Bb")
    source = source.replace(b"</clef>", b"</clef>" + transposed(-1, -2))
    _, piece = await prepare(source.replace(third, third + change))
    (staff,) = saved(piece / "Score.mscz").music.staves
    assert sounded(staff) == ["f4 f4", "f4 f4", "e4 e4", "e4 e4"]
