"""Takes marks and staves away at random, and counts how many the check reports.

Half are removed from a part's file, for `missing_mark`. Half are hidden only in the copy that is
drawn, for `not_drawn`.
"""

import random
from collections import Counter
from dataclasses import replace

import trio

from castoff.actors.score.actor import Look
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.proof.page.drawn_checks import not_drawn
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.score import archive, elements, outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.style.profiles import choose_profile
from scripts.bench import harness

INSTRUCTIONS = (
    *("Tempo", "RehearsalMark", "SystemText", "Marker", "Jump", "Volta", "GradualTempoChange"),
    *("Fermata", "TimeSig", "startRepeat", "endRepeat"),
)
INK = (
    *("Note", "Rest", "Lyrics", "Dynamic", "StaffText", "Expression", "Harmony", "Articulation"),
    *("Slur", "Tie", "HairPin", "Pedal", "Tempo", "RehearsalMark", "Fermata", "Arpeggio", "Clef"),
)


def _with_tree(document, root):
    files = archive.unzip(document.zipped) | {document.entry: xml.serialise(root)}
    return Draft(Document(archive.zipped(files), document.entry, document.full_score))


def _is_seen(node):
    text = node.find("text")
    if next(node.iterancestors("Instrument"), None) is not None:  # It is a setting for playback.
        return False
    return elements.is_visible(node) and (text is None or "".join(text.itertext()).strip())


def _hide(node):
    for each in (node, *node.iterchildren("Segment", "SlurSegment", "TieSegment")):
        xml.remove_all(each, "visible")
        each.insert(0, xml.new("visible", "0"))


def _pick(root, tags, chance, allowed=None):
    """Choose a kind of thing and then one of that kind, so that rare kinds are tried too."""
    staves = root.findall("Score/Staff")
    found = [
        (node, index)
        for number in elements.shown_staves(root.find("Score"))
        for index, measure in enumerate(outline.measures_of(staves[number - 1]), 1)
        for node in measure.iter(*tags)
        # A rest may be inside a multimeasure rest, which then stands for it.
        if _is_seen(node) and (node.tag != "Rest" or measure.find("voice/Chord") is not None)
        if allowed is None or (node.tag, index) in allowed
    ]
    tag = chance.choice(sorted({node.tag for node, _ in found}))
    return chance.choice([each for each in found if each[0].tag == tag])


async def _proof(bench, draft, kind):
    return await bench.run(proofread(draft, choose_profile(draft, None), None, [kind]))


async def from_part(bench, draft, chance):
    root = draft.document.tree()
    # What only the part has, the score cannot miss.
    in_score = {
        (node.tag, index)
        for staff in draft.document.full_score.tree().iterfind("Score/Staff")
        for index, measure in enumerate(outline.measures_of(staff), 1)
        for node in measure.iter(*INSTRUCTIONS)
    }
    node, index = _pick(root, INSTRUCTIONS, chance, in_score)
    # All of its kind in the measure, since a part may say the same on two staves.
    for staff in root.iterfind("Score/Staff"):
        for same in list(outline.measures_of(staff)[index - 1].iter(node.tag)):
            if same.tag == "TimeSig":  # Without it the measures would be corrupt.
                _hide(same)
            else:
                xml.remove(same.getparent() if same.getparent().tag == "Spanner" else same)
    before, after = [
        {f.key for f in (await _proof(bench, each, "missing_mark")).findings if f.measure == index}
        for each in (draft, _with_tree(draft.document, root))
    ]
    return node.tag, index, bool(after - before)


async def from_drawing(bench, draft, chance):
    root = draft.document.tree()
    parts = [part for part in root.iterfind("Score/Part") if part.findtext("show") != "0"]
    if len(parts) > 1:
        chance.choice(parts).append(xml.new("show", "0"))
        tag, index = "staff", 1
    else:
        node, index = _pick(root, INK, chance)
        _hide(node)
        tag = node.tag
    evidence = (await _proof(bench, _with_tree(draft.document, root), "not_drawn")).evidence
    before = (await _proof(bench, draft, "not_drawn")).findings
    found = {f.message for f in not_drawn(replace(evidence, draft=draft))}
    return tag, index, bool(found - {f.message for f in before})


async def run(options):
    scores, tried, reported = harness.chosen_scores(options), Counter(), Counter()
    chance = random.Random(options.seed)
    each = -(-options.count // len(scores) // 2)
    for path in scores:
        async with harness.running(options.engine) as bench:
            score_id = await bench.open(path)
            await bench.call("parts_create", score_id=score_id)
            score = (await bench.services.ask_score(score_id, Look())).score
            for turn in range(each):
                drawn = chance.choice(score.parts) if turn else score.full
                for trial, draft in (
                    (from_part, chance.choice(score.parts)),
                    (from_drawing, drawn),
                ):
                    tag, index, found = await trial(bench, draft, chance)
                    tried[trial.__name__, tag] += 1
                    reported[trial.__name__, tag] += found
                    if not found:
                        print(f"Missed: {path.name}, {draft.document.name}, {tag} in {index}")
    harness.header("Taken", "What", "Tried", "Reported")
    for key in sorted(tried):
        harness.row(key[0].replace("_", " "), key[1], tried[key], reported[key])
    harness.row("All", "", tried.total(), reported.total())


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--count", type=int, default=200, help="at least this many removals")
    parser.add_argument("--seed", type=int, default=1)
    trio.run(run, parser.parse_args())
