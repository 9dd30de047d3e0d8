"""Sets a score's title and credits, in the score and in every part."""

from collections.abc import Mapping

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.markings import opening_texts
from castoff.engraving.parts.running_heads import fitted_heads
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.edits import Credit, SetCredit
from castoff.engraving.score.outline import PLACEHOLDERS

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
        score = score.with_draft(fitted_heads(draft.edited(edits)))
    warnings = []
    if asked.get("copyright") and not all(map(_prints_copyright, score.drafts)):
        advice = "Put $C in oddFooterC with style_set, and switch showFooter on."
        warnings = [Caution("next_step", f"Not every footer prints the copyright. {advice}")]
    # That text may credit several people, and which words were whose is a guess.
    if before not in ("", *PLACEHOLDERS, after := _composers_text(score.full)):
        said = f"The composer's text read {before!r:.200}, and now reads {after!r:.200}."
        warnings.append(Caution("adjusted", said))
    return Proposal(score, f"set the {words.listing(asked)}", None), warnings
