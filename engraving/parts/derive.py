"""Copies each instrument out of the score's own XML, as a part.

The music goes across untouched. What belongs to the score's pages (breaks, stretch, spacers,
marks moved by hand) stays behind, and what any staff holds for everyone comes along.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.drafts.version import Score, parts_in
from castoff.engraving.music.instructions import instructions_of
from castoff.engraving.music.leaders import leader_among
from castoff.engraving.music.names import Name
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts import completing, hairpins, lineup, part_style, silent_movements
from castoff.engraving.parts.added_marks import has_mark
from castoff.engraving.parts.expressions import FIRST_VERSION_WITH_EXPRESSIONS, set_expressions
from castoff.engraving.parts.first_crook import name_the_first_crook
from castoff.engraving.parts.frames import copied_frame
from castoff.engraving.parts.hairpin_room import make_room_for_hairpins
from castoff.engraving.parts.hand_placing import forget_placing
from castoff.engraving.parts.lineup import Lineup, PartPlan
from castoff.engraving.parts.over_the_staff import set_over_the_staff
from castoff.engraving.parts.rests import split_rests
from castoff.engraving.parts.single_line import drop_unread_dynamics, set_as_one_line
from castoff.engraving.parts.solo_staff import show_only_its_solos
from castoff.engraving.parts.staff_setup import set_apart
from castoff.engraving.parts.text_sizes import fit_own_sizes
from castoff.engraving.parts.titles import (
    beside,
    drop_instruments_name,
    head_first_page,
    running_title,
)
from castoff.engraving.parts.version_names import instrument_name
from castoff.engraving.parts.whole_versions import whole_version
from castoff.engraving.plan import Plan, Proposal, Say, ask
from castoff.engraving.rewriting.split import keep_one_player
from castoff.engraving.rewriting.staves import FOR_EVERYONE, bracket_together, keep_within, rename
from castoff.engraving.rewriting.system_marks import marks_of_score, put_marks, system_marks
from castoff.engraving.rewriting.versions import note_left_out, write_version
from castoff.engraving.rewriting.written_pitch import to_written_pitch
from castoff.engraving.score import archive, links, outline, roster, xml
from castoff.engraving.score.apply import apply_style, set_breaks
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import AddMark, SetCredit, SetStyle, is_added
from castoff.engraving.score.part_edits import MadeFrom
from castoff.engraving.score.voices import whole

_FROM_SCORE = ("Division", "showInvisible", "showUnprintable", "showFrames", "showMargins")
_OF_THE_SCORES_PAGES = (
    *("stretch", "vspacer", "vspacerUp", "vspacerDown", "vspacerFixed", "hideIfEmpty"),
    *("SystemDivider", "MeasureNumber", "MMRestRange"),
)
_AS_SCORED = Lineup()


def _marks_of_its_model(recipe: MadeFrom, parts: Iterable[Draft]) -> list[AddMark]:
    """List what people have added to the part that a version is made from, and to it alone."""
    models = (p for p in parts if recipe.version and lineup.recipe_of(p).reader == recipe.model)
    whole = recipe.version and recipe.version.whole
    marks = (mark for model in models if not whole for mark in model.additions)
    return [mark for mark in marks if is_added(mark.markup)]


def with_planned_parts(
    score: Score, wanted: Sequence[PartPlan], earlier: Sequence[Draft] = (), untitled: str = ""
) -> Score:
    """Write these parts, and add them after the others.

    `earlier` has parts of the same score, as people have left them, that are being written again.
    `untitled` heads the parts of a score that has no title.
    """
    if not wanted:
        return score
    full, source = score.full.document, _Source(score.full, untitled)
    taken = {part.document.entry.casefold() for part in (*score.parts, *score.removed)}
    files = {}
    number = len(score.parts)
    for plan in wanted:
        name = "_".join(roster.file_stem(plan.name).split())
        while f"{(stem := _entry(number, name))}.mscx".casefold() in taken:
            number += 1
        number += 1
        if plan.recipe.version and plan.recipe.version.whole:
            written = tuple(map(xml.serialise, whole_version(score.full, plan)))
        else:
            root = source.part(plan, seed=full.key + stem)
            written = xml.serialise(root), source.sheet_for(root, plan)
        files[f"{stem}.mscx"], files[f"{stem}.mss"] = written
    grown = score.with_parts(parts_in(archive.zipped(files), full))
    # A part is written with the score's frames, but reads its tags from the score's base.
    titles = [edit for edit in score.full.edits.values() if isinstance(edit, SetCredit)]
    for plan, part in zip(wanted, grown.parts[len(score.parts) :], strict=True):
        recipe = [plan.recipe] if plan.stands_alone else []
        new = part.edited([*recipe, *titles])
        marks = _marks_of_its_model(plan.recipe, (*score.parts, *earlier))
        marks = [mark for mark in marks if not has_mark(new, mark)]
        grown = grown.with_draft(new.edited([*marks, *silent_movements.tacets(new)]))
    return grown


def with_new_parts(score: Score, asked: Lineup = _AS_SCORED) -> Score:
    """Add a part for each instrument, or each player, that has none."""
    return with_planned_parts(score, lineup.wanted(score, asked))


def create_parts(
    score: Score, asked: Lineup = _AS_SCORED
) -> Plan[tuple[Proposal[Score], list[Caution]]]:
    """`with_new_parts` as an edit. The result is the grown score."""
    yield from ask(Say("Copying out the parts"))
    wanted = lineup.wanted(score, asked)
    grown = with_planned_parts(score, wanted)
    new = zip(wanted, grown.parts[len(score.parts) :], strict=True)
    linked = all(plan.stands_alone or roster.is_linked(part.document) for plan, part in new)
    warnings = [] if linked else [NOT_LINKED]
    if alone := [plan.name for plan in wanted if plan.stands_alone]:
        warnings.append(
            Caution(
                "unlinked",
                "These parts stand alone, so an .mscz will leave them out: "
                f"{words.listing(alone)}. Write them with parts_export.",
            )
        )
    did = f"created parts: {words.listing(plan.name for plan in wanted)}"
    return Proposal(grown, did, grown), warnings


def _entry(number: int, name: str) -> str:
    return f"{archive.EXCERPTS}{number}_{name}/{number}_{name}"


class _Source:
    """The score, read once for all its parts."""

    def __init__(self, draft: Draft, untitled: str) -> None:
        self._draft = draft
        said = credits_in(draft.edits.values()).get("title")
        self._untitled = untitled if said is None else said
        self._title = running_title(draft.shown) or self._untitled
        self._document: Document = draft.document
        self._root, sheet = draft.trees()
        self._score = outline.score_of(self._root)
        self._linkable = links.can_link(self._root)
        self._staves = self._score.findall("Staff")
        for staff in self._staves:
            for entry in staff.findall("Measure[multiMeasureRest]"):
                staff.remove(entry)
        self._marks = marks_of_score(self._staves)
        self._unmarked_ends = {last for _, last in draft.movements} & forced_ends(draft)
        self._unmarked_ends -= {*draft.section_ends, draft.measure_count}
        inline = [SetStyle(*e) for e in outline.read_style(self._score.find("Style")).items()]
        edits = part_style.part_style(draft, titled=bool(self._title))
        for layer in (inline, edits):
            apply_style(sheet.findall("Style")[0], layer)
        self._shrink = draft.spatium / draft.edited(edits).spatium
        self._sheet = xml.serialise(sheet)

    def sheet_for(self, part: xml.Element, plan: PartPlan) -> bytes:
        """Give the style of one part."""
        instruments = (self._draft.music.instruments[at - 1] for at in plan.positions)
        if not (edits := part_style.for_fingerings(part, instruments)):
            return self._sheet
        sheet = xml.parse(self._sheet)
        apply_style(sheet.findall("Style")[0], edits)
        return xml.serialise(sheet)

    def part(self, plan: PartPlan, seed: str) -> xml.Element:
        """Make the tree of one part. `seed` makes its eids its own."""
        setups: list[xml.Element] = []
        staves: list[xml.Element] = []
        left_out: list[str] = []
        for position in plan.positions:
            setup, own = self._instrument(position, plan)
            left_out += self._transposed(position, plan, setup, own)
            setups.append(setup)
            staves += own
        if len(setups) > 1:
            _join(setups, [self._draft.music.instruments[at - 1].name for at in plan.positions])
        self._give_form(staves)
        if self._draft.outline.version >= FIRST_VERSION_WITH_EXPRESSIONS:
            for staff in staves:
                set_expressions(staff)
        if plan.recipe.version and not plan.positions[1:]:
            model = self._draft.music.instruments[plan.positions[0] - 1]
            drop_instruments_name(staves[0], model.type)
        head_first_page(staves[0], plan.name, self._document, self._untitled)

        root, score = xml.new("museScore", **dict(self._root.attrib)), xml.new("Score")
        root.extend(map(deepcopy, self._root.iterchildren("programVersion", "programRevision")))
        root.append(score)
        score.extend([xml.new("name", plan.name), xml.new("initialPartId", setups[0].get("id"))])
        score.extend(map(deepcopy, self._score.iterchildren(*_FROM_SCORE)))
        title = beside(self._title, plan.name)
        if title and title != self._document.outline.meta.get("workTitle"):
            score.append(xml.new("metaTag", title, name="workTitle"))
        score.extend([xml.new("metaTag", plan.name, name="partName"), *setups, *staves])
        note_left_out(score, left_out)
        wanted = instructions_of(self._draft.music).certain
        completing.complete(score, wanted)
        for staff in staves:
            fit_own_sizes(staff)
        if self._draft.shown is not self._document:
            completing.add_hidden(score, instructions_of(music_of(self._document)).certain)
        if solo := leader_among(self._draft.music, plan.positions):
            at = plan.positions.index(solo)
            show_only_its_solos(setups[at], staves[-at], self._draft.outline.version)
        if self._linkable and not plan.stands_alone:
            links.link(root, seed)
        else:
            links.unlink(root)
        return root

    def _instrument(self, position: int, plan: PartPlan) -> tuple[xml.Element, list[xml.Element]]:
        """Copy out an instrument's `<Part>`, and its staves with only their own music."""
        instrument = self._draft.music.instruments[position - 1]
        setup = deepcopy(self._score.findall("Part")[position - 1])
        setup.set("id", roster.entries_of(self._document)[position - 1].id)
        staves = [deepcopy(self._staves[staff.number - 1]) for staff in instrument.staves]
        set_apart(setup, staves, self._draft.music)
        if (player := plan.recipe.player) is not None:
            music = self._draft.music
            keep_one_player(staves[0], music, instrument, player, plan.recipe.who_plays)
            rename(setup, lineup.player_name(music, plan.recipe))
        if plan.recipe.version is None:
            name_the_first_crook(staves[0], self._draft.music, instrument)
        for at, staff in enumerate(staves):
            for mark in list(system_marks(staff)):
                xml.remove(mark.element)
            xml.remove_all(staff, *outline.FRAME_TAGS)
            for measure in staff.iterchildren("Measure"):
                xml.remove_all(measure, *FOR_EVERYONE, *_OF_THE_SCORES_PAGES)
            keep_within(staff, range(-at, len(staves) - at))
            drop_unread_dynamics(staff)
            set_as_one_line(staff, instrument, self._draft.music)
            hairpins.lengthen_points(staff)
            free = self._draft.outline.version >= hairpins.FIRST_VERSION_WITH_FREE_HAIRPINS
            if free:
                hairpins.part_swells(staff)
            hairpins.draw_up_to_dynamics(staff, between_notes=free)
        return setup, staves

    def _transposed(
        self, position: int, plan: PartPlan, setup: xml.Element, staves: list[xml.Element]
    ) -> list[str]:
        """Put an instrument's staves in their reader's key, and list what that leaves out."""
        music, file_version = music_of(self._document), self._draft.outline.version
        instrument = music.instruments[position - 1]
        if plan.recipe.version is None:
            if self._draft.number("concertPitch"):
                to_written_pitch(instrument, setup, staves, file_version)
            return []
        version, name = version_of(music, plan.recipe), None
        if not plan.positions[1:]:
            name = instrument_name(version, lineup.name_of_the_model(music, plan.recipe))
        return write_version(version, (music, instrument, file_version), setup, staves, name)

    def _give_form(self, staves: list[xml.Element]) -> None:
        """Give a part's staves what the score holds for everyone."""
        put_marks(staves[0], self._marks)
        set_over_the_staff(staves[0])
        self._share_form(staves[0])
        for number, staff in enumerate(staves, 1):
            staff.set("id", str(number))
            _drop_excluded(staff)
            forget_placing(staff)
            make_room_for_hairpins(staff)
        _hold_measure_repeats(staves)
        split_rests(staves)

    def _share_form(self, staff: xml.Element) -> None:
        """Give a staff the top staff's frames, repeats, numbering and section breaks."""
        own = iter(staff.findall("Measure"))
        entries = []
        for entry in self._staves[0].iterchildren("Measure", *outline.FRAME_TAGS):
            if entry.tag != "Measure":
                entries.append(copied_frame(entry, self._shrink))
            elif (measure := next(own, None)) is not None:
                measure[:0] = map(deepcopy, entry.iterchildren(*FOR_EVERYONE))
                entries.append(measure)
        for entry in entries:
            set_breaks(entry, outline.breaks_of(entry) & {"section"})
        staff[:] = entries
        for number, measure in enumerate(staff.iterchildren("Measure"), 1):
            if number in self._unmarked_ends:
                _end_movement(measure)


def _end_movement(measure: xml.Element) -> None:
    """Put a section break where the score has only a line or page break.

    That would not survive a new casting-off.
    """
    set_breaks(measure, frozenset({"section"}))
    measure.findall("LayoutBreak")[0].append(xml.new("startWithMeasureOne", "0"))


def _join(setups: list[xml.Element], names: list[Name]) -> None:
    """Name each of one part's instruments at its staff, and join them with a bracket."""
    for setup, name in zip(setups, names, strict=True):
        rename(setup, name)
    bracket_together(setups)
    for number, staff in enumerate((s for setup in setups for s in setup.iterchildren("Staff")), 1):
        if "id" in staff.attrib:
            staff.set("id", str(number))


def _excluded(staff: xml.Element) -> Iterator[xml.Element]:
    for flag in staff.findall(".//excludeFromParts"):
        if flag.text == "1" and (element := flag.getparent()) is not None:
            parent = element.getparent()
            yield parent if parent is not None and parent.tag == "Spanner" else element


def _drop_excluded(staff: xml.Element) -> None:
    for element in list(_excluded(staff)):
        before = element.getprevious()
        ends_section = element.tag in outline.FRAME_TAGS and outline.breaks_of(element)
        if ends_section and before is not None and not outline.breaks_of(before):
            before[:0] = element.findall("LayoutBreak")
        if element.tag not in ("Measure", "Chord", "Rest", "Note"):
            xml.remove(element)


def _hold_measure_repeats(staves: list[xml.Element]) -> None:
    top = staves[0].findall("Measure")
    for staff in staves:
        for before, measure in zip(top, staff.findall("Measure")[1:], strict=False):
            if whole(measure.findtext("measureRepeatCount")) > 1:
                set_breaks(before, outline.breaks_of(before) or frozenset({"nobreak"}))


NOT_LINKED = Caution(
    "unlinked",
    "The new parts cannot be linked to this score, whose file version is under 4.60 or has no "
    "element ids, so an .mscz will leave them out. Write them with parts_export.",
)
