"""Sets a score's title and credits, in the score and in every part."""

import re
from collections.abc import Collection, Mapping

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.markings import opening_texts
from castoff.engraving.parts.running_heads import WORK, fitted_heads
from castoff.engraving.parts.title_size import for_a_new_title
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.edits import Credit, SetCredit, SetRole, SetStyle, TitleInHeader
from castoff.engraving.score.elements import elements_of
from castoff.engraving.score.outline import PLACEHOLDERS

# The header that `running_heads.labelled` writes.
_LABEL = re.compile(r"(?:.* \N{EN DASH} )?\$I")
_RUNNING = [
    f"{pages}{line}{side}"
    for pages in ("odd", "even")
    for line in ("Footer", "Header")
    for side in "LCR"
]


def _prints_copyright(draft: Draft) -> bool:
    shown = (key for key in _RUNNING if draft.number(f"show{key[-7:-1]}"))
    lines = " ".join(str(draft.raw_style(key)) for key in shown).lower()
    return "$c" in lines or "$:copyright:" in lines


def _composers_text(draft: Draft) -> str:
    return next((sign.text for sign in opening_texts(draft.music) if sign.style == "composer"), "")


def _header_has_the_title(draft: Draft) -> bool:
    shown = draft.number("showHeader") and draft.number("headerFirstPage")
    return bool(shown) and any(WORK in str(draft.raw_style(f"oddHeader{at}")) for at in "LCR")


def _retitled(header: str, old: Collection[str]) -> str:
    """Have a header print the title's tag, where it spelt a title out."""
    spelt = (re.compile(rf"(?<![\w$:]){re.escape(each)}(?!\w)", re.IGNORECASE) for each in old)
    return next((each.sub(WORK, header) for each in spelt if each.search(header)), header)


def with_one_title(draft: Draft) -> Draft:
    """Let a title that was set take the place of the old one, wherever the page has that.

    A file's own part may have it in its header, or in a frame's text of any style.
    """
    if (title := credits_in(draft.edits.values()).get("title")) is None:
        return draft
    whole = (draft.document.full_score or draft.document).outline
    names = (whole.title, whole.meta.get("workTitle"), title)
    old = [name for name in dict.fromkeys(names) if name and name not in PLACEHOLDERS]
    heads = {key: str(draft.raw_style(key)) for key in _RUNNING if "Header" in key}
    # An untitled piece's parts are labelled with its file's name, which the score does not know.
    edited = (e for e in draft.edits.values() if isinstance(e, SetStyle))
    labels = [edit.key for edit in edited if _LABEL.fullmatch(str(edit.value))]
    label = f"{WORK} \N{EN DASH} $I" if title else "$I"
    draft = draft.edited(
        SetStyle(key, label if key in labels else _retitled(text, old))
        for key, text in heads.items()
    )
    draft = draft.without([TitleInHeader().slot])
    if _header_has_the_title(draft):
        draft = draft.edited([TitleInHeader()])
    texts = [e for e in elements_of(draft.shown) if e.frame and e.visible and e.measure == 1]
    if any((each.style or "").lower() == "title" for each in texts):
        return draft
    same = (each for each in texts if (each.text or "").casefold() in map(str.casefold, old))
    return draft.edited([SetRole(each.id, "title") for each in same][:1])


def set_credits(
    score: Score, asked: Mapping[Credit, str]
) -> Plan[tuple[Proposal[None], list[Caution]]]:
    """Give every document these credits. An empty one is taken off the page."""
    yield from ()
    if not asked:
        raise InvalidArgument("Send title, subtitle, composer, arranger, lyricist or copyright.")
    edits = [SetCredit(role, words.one_line(text)) for role, text in asked.items()]
    before = _composers_text(score.full)
    for draft in score.drafts:
        titled = fitted_heads(with_one_title(draft.edited(edits)))
        score = score.with_draft(for_a_new_title(titled) if "title" in asked else titled)
    warnings = []
    if asked.get("copyright") and not all(map(_prints_copyright, score.drafts)):
        advice = "Put $C in oddFooterC with style_set, and switch showFooter on."
        warnings = [Caution("next_step", f"Not every footer prints the copyright. {advice}")]
    # That text may credit several people, and which words were whose is a guess.
    if before not in ("", *PLACEHOLDERS, after := _composers_text(score.full)):
        said = f"The composer's text read {before!r:.200}, and now reads {after!r:.200}."
        warnings.append(Caution("adjusted", said))
    return Proposal(score, f"set the {words.listing(asked)}", None), warnings
