"""A document with edits: what an engine is asked about, and what a planner returns."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Protocol, get_args

import msgspec
from lxml import etree

from castoff.engraving import limits
from castoff.engraving.drafts.shown import shown
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.form import Form, form_of
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.rewriting.marks import add_marks
from castoff.engraving.rewriting.part import for_the_file, for_the_stand
from castoff.engraving.score import archive, elements, xml
from castoff.engraving.score.apply import apply_style, apply_to_score
from castoff.engraving.score.defaults import defaults, same
from castoff.engraving.score.document import EXTRAS, Document, style_tree_of, unindented
from castoff.engraving.score.edits import (
    AddMark,
    Edit,
    Raw,
    SetBreak,
    SetFrameBreak,
    SetFrameSize,
    SetLock,
    SetOffset,
    SetScale,
    SetStretch,
    SetStyle,
    Showing,
    Slot,
)
from castoff.engraving.score.excerpt import Excerpt
from castoff.engraving.score.links import without_idle_ids
from castoff.engraving.score.outline import Frame, Outline, Span
from castoff.engraving.score.part_edits import (
    BINDING_TAG,
    AddTacet,
    Binding,
    ForReader,
    MadeFrom,
    SetBinding,
    SetName,
)
from castoff.engraving.score.slices import slices_of
from castoff.engraving.score.standalone import stand_alone

MM_PER_INCH = 25.4
# The XML of a document up to this size is kept ready for its next copy.
_KEPT_BYTES = 4 * limits.MEGABYTE


class Retouch(Protocol):
    """A change to the throw-away copy alone, such as colouring it. It is never saved."""

    @property
    def key(self) -> str: ...

    def __call__(self, root: xml.Element) -> None: ...


@dataclass(frozen=True)
class Draft:
    """A document and the edits that stand on it. It never changes: each method makes a new one."""

    document: Document
    # Never holds an edit that restates the base, so equal content has an equal key.
    edits: Mapping[Slot, Edit] = field(default_factory=dict)
    retouch: Retouch | None = None
    # Set where only some of its measures are given to an engine.
    excerpt: Excerpt | None = None

    @cached_property
    def key(self) -> str:
        ordered = [self.edits[slot] for slot in sorted(self.edits)]
        digest = hashlib.sha256(msgspec.json.encode(ordered, order="deterministic"))
        return f"{self.subject}-{digest.hexdigest()[:24]}"

    @property
    def subject(self) -> str:
        """A name that drafts share if they differ only by edits."""
        return "-".join(each.key for each in (self.document, self.retouch, self.excerpt) if each)

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        """Make the draft that has these edits too."""
        merged = dict(self.edits)
        for edit in edits:
            if self._restates_base(edit):
                merged.pop(edit.slot, None)
            else:
                merged[edit.slot] = edit
        return replace(self, edits=merged)

    def without(self, slots: Iterable[Slot]) -> "Draft":
        """Make the draft in which these slots are as the base has them."""
        dropped = set(slots)
        return replace(self, edits={s: e for s, e in self.edits.items() if s not in dropped})

    def styled(self, **values: float | bool) -> "Draft":
        """Make the draft that has these numeric style values."""
        return self.edited(SetStyle(key, f"{value:g}") for key, value in values.items())

    def retouched(self, retouch: Retouch | None) -> "Draft":
        return replace(self, retouch=retouch)

    def _restates_base(self, edit: Edit) -> bool:
        """Whether an edit only says what the base already does."""
        match edit:
            case SetBreak():
                return edit.kinds == self.outline.measures[edit.measure - 1].breaks
            case SetFrameBreak():
                return edit.kinds == self.outline.frames[edit.frame - 1].breaks
            case SetLock():
                return edit.last == self.outline.locks.get(edit.first)
            case SetStretch():
                return edit.value == self.outline.measures[edit.measure - 1].stretch
            case SetScale():
                return edit.scale == 1
            case SetName():
                return edit.name == self.document.name
            case SetBinding():
                return edit.binding == Draft(self.document).binding
            case SetStyle():
                return same(edit.value, Draft(self.document).raw_style(edit.key))
        return False

    # What stands in the draft, whether by its base or by an edit.

    @property
    def outline(self) -> Outline:
        return self.document.outline

    @property
    def name(self) -> str:
        edit = self.edits.get(("name", 0, 0))
        return edit.name if isinstance(edit, SetName) else self.document.name

    @property
    def part_name(self) -> str | None:
        """Its name as a reply gives it. The full score has none."""
        return self.name[: limits.NAME] if self.document.is_part else None

    @property
    def is_made(self) -> bool:
        """Whether it is a part that castoff made, and not one that the file came with."""
        whole = self.document.full_score
        return whole is not None and self.document.zipped != whole.zipped

    @property
    def _version(self) -> ForReader | None:
        recipe = self.edits.get(MadeFrom(()).slot)
        return recipe.version if isinstance(recipe, MadeFrom) else None

    @property
    def is_a_version(self) -> bool:
        """Whether it is a part that was transposed for another reader."""
        return self._version is not None

    @property
    def is_a_whole_version(self) -> bool:
        """Whether it is the whole score for another reader, as a lead sheet in E flat is."""
        return self._version is not None and self._version.whole

    @property
    def binding(self) -> Binding:
        edit = self.edits.get(("binding", 0, 0))
        if isinstance(edit, SetBinding):
            return edit.binding
        saved = self.outline.meta.get(BINDING_TAG)
        return next((each for each in get_args(Binding) if each == saved), "booklet")

    @property
    def measure_count(self) -> int:
        return len(self.outline.measures)

    def check_measures(self, first: int | None, last: int | None) -> tuple[int, int]:
        """Return a range of measures, or refuse it. An end that is None is open."""
        count = self.measure_count
        first, last = 1 if first is None else first, count if last is None else last
        for measure in (first, last):
            if not 1 <= measure <= count:
                raise InvalidArgument(f"There is no measure {measure}. Send 1 to {count}.")
        if first > last:
            raise InvalidArgument(f"The range runs backward, from {first} to {last}. Swap them.")
        return first, last

    def breaks(self, measure: int) -> frozenset[str]:
        """Give the kinds of break after a measure."""
        edit = self.edits.get(("break", measure, 0))
        if isinstance(edit, SetBreak):
            return edit.kinds
        return self.outline.measures[measure - 1].breaks

    def stretch(self, measure: int) -> float:
        """Give a measure's stretch, where 1 is normal."""
        edit = self.edits.get(("stretch", measure, 0))
        if isinstance(edit, SetStretch):
            return edit.value
        return self.outline.measures[measure - 1].stretch

    @cached_property
    def frames(self) -> list[Frame]:
        kept = (f for f in self.outline.frames if ("removeFrame", f.index, 0) not in self.edits)
        silent = [edit for edit in self.edits.values() if isinstance(edit, AddTacet)]
        seen = (f for f in kept if not any(t.first <= f.after < t.last for t in silent))
        return [self._edited_frame(frame) for frame in seen]

    def _edited_frame(self, frame: Frame) -> Frame:
        if isinstance(edit := self.edits.get(("frameBreak", frame.index, 0)), SetFrameBreak):
            frame = replace(frame, breaks=edit.kinds)
        if isinstance(size := self.edits.get(("frameSize", frame.index, 0)), SetFrameSize):
            if size.height is not None:
                frame = replace(frame, height=size.height, fits_text=False)
            if size.gap is not None:
                frame = replace(frame, gap=size.gap)
        return frame

    def scale(self, picture: str) -> float:
        """Give a picture's size, as a share of the base's."""
        edit = self.edits.get(("scale", picture, 0))
        return edit.scale if isinstance(edit, SetScale) else 1.0

    def is_reset(self, element: str) -> bool:
        """Whether an element has lost the place that its base gives it."""
        return any((kind, element, 0) in self.edits for kind in ("reset", "side", "role"))

    @cached_property
    def locks(self) -> dict[int, int]:
        edited = {e.first: e.last for e in self.edits.values() if isinstance(e, SetLock)}
        merged = {**self.outline.locks, **edited}
        return {first: last for first, last in sorted(merged.items()) if last is not None}

    @property
    def offsets(self) -> list[SetOffset]:
        return [edit for edit in self.edits.values() if isinstance(edit, SetOffset)]

    @property
    def additions(self) -> tuple[AddMark, ...]:
        added = (edit for edit in self.edits.values() if isinstance(edit, AddMark))
        return tuple(sorted(added, key=lambda edit: edit.slot))

    @cached_property
    def music(self) -> Music:
        """Its music, with the marks that were added and without what was hidden."""
        edits = (*self.additions, *self._showing)
        return music_of(shown(self.document, edits))

    @cached_property
    def section_ends(self) -> frozenset[int]:
        """The measures after which a section break stands, the last excepted."""
        ends = {m for m in range(1, self.measure_count) if "section" in self.breaks(m)}
        return frozenset(ends | {f.after for f in self.frames if "section" in f.breaks and f.after})

    @cached_property
    def movements(self) -> list[Span]:
        return self.music.movements(self.section_ends)

    @property
    def form(self) -> Form:
        return form_of(self.music, self.movements)

    @cached_property
    def _showing(self) -> tuple[Showing, ...]:
        found = (edit for edit in self.edits.values() if isinstance(edit, Showing))
        return tuple(sorted(found, key=lambda edit: edit.slot))

    @cached_property
    def shown(self) -> Document:
        """The base with what is hidden or lettered anew, to be read from. Its ids are the same."""
        return shown(self.document, self._showing)

    def raw_style(self, key: str) -> Raw:
        """Give a style value as a file would hold it: edited, the base's, or the default."""
        edit = self.edits.get(("style", key, 0))
        if isinstance(edit, SetStyle):
            return edit.value
        value = self.document.style.get(key)
        return defaults()[key].value if value is None else value

    def number(self, key: str) -> float:
        """Give a style value as a number. A switch is 0 or 1."""
        default = xml.number(str(defaults()[key].value), 0)
        return xml.number(str(self.raw_style(key)), default)

    @property
    def spatium(self) -> float:
        return self.number("spatium")

    def in_spaces(self, key: str) -> float:
        """Give a style length, which is stored in inches, in sp."""
        return self.number(key) * MM_PER_INCH / self.spatium

    def in_inches(self, spaces: float) -> float:
        """Convert a length from sp."""
        return spaces * self.spatium / MM_PER_INCH

    # The draft as files.

    def trees(self) -> tuple[xml.Element, xml.Element]:
        """Parse the score and its style sheet, and apply the edits."""
        root = self._edited_tree()
        self._add_marks(root)
        for_the_file(root, self.document, self.edits.values())
        self._unlabel(root)
        return root, self._style_tree()

    def _edited_tree(self, parse: Callable[[Document], xml.Element] = Document.tree) -> xml.Element:
        if self.excerpt:
            root = slices_of(self.document).hollow_tree(self.excerpt.measures)
        else:
            root = parse(self.document)
        apply_to_score(root, list(self.edits.values()))
        return root

    def _unlabel(self, root: xml.Element) -> None:
        """Take off the labels that kept the marks' ids when a frame was removed."""
        if len(self.frames) < len(self.outline.frames):
            etree.strip_attributes(root, elements.LABEL)

    def _add_marks(self, root: xml.Element) -> None:
        if additions := self.additions:
            add_marks(
                root.findall("Score/Staff"),
                additions,
                concert_pitch=bool(self.number("concertPitch")),
            )

    def _style_tree(self) -> xml.Element:
        sheet = self.document.style_tree()
        apply_style(sheet.findall("Style")[0], list(self.edits.values()))
        return sheet

    def alone(self) -> tuple[xml.Element, xml.Element]:
        """Make the trees a score of its own in page view, and retouch them."""
        return self._alone(Document.lean_tree), self._style_tree()

    def _alone(self, parse: Callable[[Document], xml.Element]) -> xml.Element:
        root = self._edited_tree(parse)
        for score in root.iterchildren("Score"):
            xml.remove_all(score, "layoutMode", "Score")
        if self.document.full_score is not None:
            stand_alone(root, self.document.full_score.outline.meta)
        if self.retouch:
            self.retouch(root)
        self._add_marks(root)  # After the retouch, which tells the base's marks by their order.
        for_the_stand(root, self.document, self.edits.values())
        if self.excerpt:
            self.excerpt.cut(root)
        self._unlabel(root)
        return root

    def pack(self, score: bytes, sheet: bytes, *, compress: bool = False) -> bytes:
        """Zip these as an .mscz, with the pictures and chord list that they may use."""
        home = self.document.full_score or self.document
        files = {"score.mscx": score, archive.STYLE: sheet}
        if home.has_extras:
            files |= archive.unzip(home.zipped, lambda name: name.startswith(EXTRAS))
        files[archive.CONTAINER] = archive.container(list(files))
        return archive.zipped(files, compress=compress)

    def engine_copy(self) -> bytes:
        """Make the throw-away .mscz that Studio is given."""
        untouched = self.subject == self.document.key and not (
            self.document.is_part or self.outline.continuous_view
        )
        in_sheet = all(
            isinstance(edit, SetStyle) and edit.key not in self.outline.inline_style
            for edit in self.edits.values()
        )
        if untouched and in_sheet:
            score = without_idle_ids(self.document.read(self.document.entry) or b"")
        elif self.document.size <= _KEPT_BYTES and not self.excerpt:
            score = xml.serialise(
                self._alone(lambda own: xml.parse(_stripped(own.zipped, own.entry)))
            )
        else:
            with nullcontext() if self.excerpt else self.document.parsing:
                score = xml.serialise(self._alone(Document.lean_tree))
            score = without_idle_ids(score)
        return self.pack(score, self.engine_sheet())

    def engine_sheet(self) -> bytes:
        """Write the style sheet of a throw-away copy."""
        styles = (edit for edit in self.edits.values() if isinstance(edit, SetStyle))
        own = self.document
        return _sheet(own.zipped, own.style_entry, msgspec.json.encode([*styles]))


# A search makes dozens of copies of one part, which share these.


@lru_cache(4)
def _stripped(zipped: bytes, entry: str) -> bytes:
    return unindented(without_idle_ids(Document(zipped, entry).read(entry) or b""))


@lru_cache(12)
def _sheet(zipped: bytes, entry: str, edits: bytes) -> bytes:
    sheet = style_tree_of(archive.unzip(zipped, entry.__eq__).get(entry))
    apply_style(sheet.findall("Style")[0], msgspec.json.decode(edits, type=list[SetStyle]))
    return xml.serialise(sheet)
