"""Makes the copies that an engine loads, without rewriting the music for each new style."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import archive
from castoff.engraving.score.edits import SetStyle

# A part's tacets are written out only while this is on.
_ALSO_IN_THE_MUSIC = {"createMultiMeasureRests"}


class Copier:
    """Remembers the music of the last whole copy, which a fit's trials have in common."""

    def __init__(self) -> None:
        self._last: tuple[str, dict[str, bytes]] = ("", {})

    def copy(self, draft: Draft) -> bytes:
        """Make a draft's `engine_copy`."""
        if draft.retouch or draft.excerpt:
            return draft.engine_copy()
        inline = {*draft.outline.inline_style, *_ALSO_IN_THE_MUSIC}
        styles = [edit for edit in draft.edits.values() if isinstance(edit, SetStyle)]
        plain = draft.without(edit.slot for edit in styles if edit.key not in inline)
        key, files = self._last
        if key != plain.key:
            files = archive.unzip(plain.engine_copy())
            self._last = plain.key, files
        return archive.zipped(files | {archive.STYLE: draft.engine_sheet()}, compress=False)
