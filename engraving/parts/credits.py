"""Sets a score's title and credits, in the score and in every part."""

from collections.abc import Mapping

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.markings import opening_texts
from castoff.engraving.parts.running_heads import fitted_heads
from castoff.engraving.placing.setting import points_now
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.edits import Credit, SetCredit, SetTextSize
from castoff.engraving.score.elements import elements_of
from castoff.engraving.score.outline import PLACEHOLDERS
from castoff.engraving.style.typefaces import POINTS_PER_INCH, ems_of

_LEAST_POINTS = 10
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


def _with_a_title_that_fits(draft: Draft) -> Draft:
    """Set the printed title smaller if it has become wider than the page."""
    room = draft.number("pagePrintableWidth") * POINTS_PER_INCH
    ems = ems_of(credits_in(draft.edits.values()).get("title", ""))
    texts = (each for each in elements_of(draft.shown) if each.frame and each.visible)
    title = next((each for each in texts if (each.style or "").lower() == "title"), None)
    if title is None or not ems:
        return draft
    own = draft.without([SetTextSize(title.id, 0).slot])
    # An earlier, longer title may have been set smaller.
    draft = max(draft, own, key=lambda each: points_now(each, title) or 0)
    points = max(room // ems, _LEAST_POINTS)
    too_wide = points < (points_now(draft, title) or 0)
    return draft.edited([SetTextSize(title.id, points)] * too_wide)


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
        titled = fitted_heads(draft.edited(edits))
        score = score.with_draft(_with_a_title_that_fits(titled) if "title" in asked else titled)
    warnings = []
    if asked.get("copyright") and not all(map(_prints_copyright, score.drafts)):
        advice = "Put $C in oddFooterC with style_set, and switch showFooter on."
        warnings = [Caution("next_step", f"Not every footer prints the copyright. {advice}")]
    # That text may credit several people, and which words were whose is a guess.
    if before not in ("", *PLACEHOLDERS, after := _composers_text(score.full)):
        said = f"The composer's text read {before!r:.200}, and now reads {after!r:.200}."
        warnings.append(Caution("adjusted", said))
    return Proposal(score, f"set the {words.listing(asked)}", None), warnings
