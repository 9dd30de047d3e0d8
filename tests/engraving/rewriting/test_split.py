"""Two lines are put on one staff in every way that composers do, and must come back out."""

import random
from copy import deepcopy
from pathlib import Path

import pytest

from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.music.reading import Music
from castoff.engraving.parts.derive import create_parts
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.rewriting.split import keep_one_player
from castoff.engraving.score import intake, outline, roster, voices, xml
from tests.engraving.cues.band import finished, linkable, measures
from tests.engraving.parts.music import line, tacet, tempo
from tests.support.marks import dynamic, text
from tests.support.scores import as_score, bar, note, rest, score

MELODY = Path(__file__).parents[4] / "shared" / "melody"
SPLIT = Lineup(split=True)


def chord(*pitches, length="whole"):
    heads = "".join(f"<Note><pitch>{pitch}</pitch><tpc>14</tpc></Note>" for pitch in pitches)
    return f"<Chord><durationType>{length}</durationType>{heads}</Chord>"


def made(*staves, names=("Flutes 1 & 2",), seating=SPLIT):
    whole = as_score(linkable(score(*staves, names=names).decode()).encode())
    proposal, warnings = finished(create_parts(whole, seating))
    return proposal.score, warnings


def heard(entries):
    """Each note's measure, time, length and pitch, and whether it is tied on."""
    return sorted(
        (number, at, length, int(head.findtext("pitch")), head.find(".//Tie") is not None)
        for number, measure in enumerate(entries, 1)
        for voice in measure.iterchildren("voice")
        for element, at, length in voices.events(voice)
        for head in element.iterchildren("Note")
    )


def pitches(part):
    return [(each[0], each[3]) for each in heard(measures(part.document.tree()))]


def is_full(staff):
    entries = outline.measures_of(staff)
    return all(
        sum(event.length for event in voices.events(measure.find("voice"))) == length
        for measure, (length, _) in zip(entries, voices.meters(entries), strict=True)
    )


def test_words_voices_and_chords_say_who_plays():
    staff = [
        bar(tempo(90) + text("a 2") + chord(72)),
        bar(text("1.") + chord(74)),
        bar(chord(76)),
        bar(text("II. dolce") + chord(60)),
        bar(chord(64, 79)),
        bar(f"{chord(81)}</voice><voice>{chord(65)}"),
        bar(chord(67)),
    ]
    whole, _ = made(staff)
    first, second = whole.parts
    assert (first.name, second.name) == ("Flute 1", "Flute 2")
    assert pitches(first) == [(1, 72), (2, 74), (3, 76), (5, 79), (6, 81), (7, 67)]
    assert pitches(second) == [(1, 72), (4, 60), (5, 64), (6, 65), (7, 67)]
    said = [part.document.tree().xpath("//voice/*/text/text()") for part in whole.parts]
    assert said == [["Allegro"], ["Allegro", "dolce"]]
    assert whole.left_out == list(whole.parts)
    assert finished(create_parts(whole, SPLIT))[0].score is whole


def test_dynamics_go_to_whoever_plays_and_one_that_was_missed_is_restated():
    start, end = line("HairPin", "")
    staff = [
        bar(text("1.") + dynamic("pp") + start + chord(72)),
        bar(end + dynamic("f") + chord(72)),
        bar(chord(60, 72)),
    ]
    first, second = (measures(part.document.tree()) for part in made(staff)[0].parts)
    assert [m.xpath(".//Dynamic/subtype/text()") for m in first] == [["pp"], ["f"], []]
    assert [m.xpath(".//Dynamic/subtype/text()") for m in second] == [[], [], ["f"]]
    assert [sum(len(m.findall(".//Spanner")) for m in own) for own in (first, second)] == [2, 0]


def test_the_other_players_notes_become_rests_that_show_the_beat():
    staff = [bar(text("1.") + note(72, "16th") * 12 + text("a2") + note(72))]
    (measure,) = measures(made(staff)[0].parts[1].document.tree())
    assert measure.xpath("voice/*/durationType/text()") == ["half", "quarter", "quarter"]


def test_strings_and_three_players_stay_together():
    both = [bar(chord(60, 72))]
    whole, _ = made(both, both, names=["Violins 1 & 2", "Trumpets 1-3"])
    assert [part.name for part in whole.parts] == ["Violins 1 & 2", "Trumpets 1-3"]


def test_combined_instruments_are_one_part_with_the_scores_marks_once():
    staves = [[bar(tempo(90) + rest()), bar()], [bar(), *tacet(1)], [*tacet(1), bar()]]
    names = ["Oboe", "Cymbal", "Triangle"]
    whole, _ = made(*staves, names=names, seating=Lineup(combine=[["cymbal", 3]]))
    assert [part.name for part in whole.parts] == ["Oboe", "Percussion"]
    both = whole.parts[1].document
    assert (roster.held_by(both), len(both.tree().findall(".//Tempo"))) == ([2, 3], 1)
    with pytest.raises(NotFound, match="1 'Oboe', 2 'Cymbal'"):
        made(*staves, names=names, seating=Lineup(combine=[["Gong", 3]]))
    with pytest.raises(InvalidArgument, match="two or more"):
        made(*staves, names=names, seating=Lineup(combine=[[3, 3]]))


def _as_chords(upper, lower):
    """Put two measures in one voice, if their rhythms agree and the lines never meet."""
    high, low = heard([upper]), heard([lower])
    if [n[:3] for n in high] != [n[:3] for n in low]:
        return False
    if any(a[3] <= b[3] for a, b in zip(high, low, strict=True)):
        return False
    for top, head in zip(upper.iter("Chord"), list(lower.iter("Note")), strict=True):
        top.find("Note").addprevious(head)
    return True


def shared(first, second, chance):
    """Put two staves on one, choosing for each measure among the ways that are open."""
    staff, said = deepcopy(first), None
    for upper, lower in zip(*map(outline.measures_of, (staff, deepcopy(second))), strict=True):
        high, low = heard([upper]), heard([lower])
        if not (high or low):
            continue
        word = "a 2" if high == low else "1." if not low else "2." if not high else None
        if word and chance.random() < 0.8:
            if word == "2.":
                upper.replace(upper.find("voice"), lower.find("voice"))
            if word != said:
                upper.find("voice").insert(0, xml.parse(text(word).encode()))
            said = word
            continue
        if word or chance.random() < 0.2 or not _as_chords(upper, lower):
            upper.append(lower.find("voice"))
        said = None
    return staff


def comes_back(first, second, seed):
    both = shared(first, second, random.Random(seed))
    whole = xml.parse(score([bar()], names=["Flutes"])).find("Score")
    whole.replace(whole.find("Staff"), both)
    music = Music(whole)
    for player, own in enumerate((first, second)):
        keep_one_player(staff := deepcopy(both), music, music.instruments[0], player, {})
        assert heard(outline.measures_of(staff)) == heard(outline.measures_of(own))
        assert is_full(staff)


@pytest.mark.parametrize("seed", range(20))
def test_two_lines_come_back_from_one_staff(seed):
    chance = random.Random(seed)
    triplet = "<Tuplet><normalNotes>2</normalNotes><actualNotes>3</actualNotes></Tuplet>"

    def measure(low, rhythm):
        def one(length):
            return note(low + chance.randrange(5), length)

        halves = [
            one("half"),
            rest("quarter") + one("quarter"),
            one("eighth") + one("quarter") + rest("eighth"),
            triplet + one("quarter") + one("quarter") + one("quarter") + "<endTuplet/>",
            rest("half"),
        ]
        return bar("".join(halves[at] for at in rhythm))

    first, second = [], []
    for _ in range(24):
        rhythms = [chance.choices(range(5), k=2) for _ in range(2)]
        first.append(chance.choice([measure(72, rhythms[0])] * 3 + tacet(1)))
        second.append(chance.choice([first[-1], *tacet(1), *(measure(62, r) for r in rhythms)]))
    comes_back(*xml.parse(score(first, second)).findall("Score/Staff"), seed)


def wind_pairs(path):
    """Yield the staves of each two wind players who have one note at a time."""
    document = Score.of(intake.recognise(path.read_bytes()).data).full.document
    staves, names = (
        document.tree().findall("Score/Staff"),
        [e.name for e in roster.entries_of(document)],
    )
    for staff in staves:
        xml.remove_all(staff, *outline.FRAME_TAGS)
        for words in staff.xpath(".//StaffText | .//Expression"):
            xml.remove(words)
    for at, name in enumerate(names[:-1]):
        pair = staves[at : at + 2]
        single = not any(s.xpath("Measure/voice[2] | .//Chord/Note[2]") for s in pair)
        if (
            name.endswith(" 1")
            and names[at + 1] == name[:-1] + "2"
            and single
            and "Vio" not in name
        ):
            yield pair


@pytest.mark.skipif(not MELODY.is_dir(), reason="the public scores are not in ../shared")
def test_the_winds_of_a_symphony_come_back_from_shared_staves():
    pairs = list(wind_pairs(MELODY / "brahms-sym1-3.mscz"))
    assert len(pairs) >= 4
    for seed, pair in enumerate(pairs):
        comes_back(*pair, seed)
