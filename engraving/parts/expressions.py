"""Sets words such as "dolce" on the line of the dynamics, where an old file has them as mere text.

MuseScore stacks a staff text under a dynamic, which on a part's page is midway to the next line. It
puts an expression beside it.
"""

from castoff.engraving.music.directions import leads_to_a_dynamic
from castoff.engraving.music.vocabulary import is_a, plain_words, spelt
from castoff.engraving.score import xml

FIRST_VERSION_WITH_EXPRESSIONS = 410
_OF_A_STAFF_TEXT = ("style", "placement", "size", "family", "align", "position")


def _is_an_expression(text: xml.Element) -> bool:
    words = plain_words(whole := spelt(text.find("text")))
    said = [word for word in words if is_a("manner", word) or is_a("expression", word)]
    linked = all(word in said or is_a("qualifier", word) for word in words)
    below = text.findtext("placement") == "below" or text.findtext("style") == "expression"
    below &= text.findtext("placement") != "above"
    # An expression is put after its dynamic.
    stays = leads_to_a_dynamic(whole) or text.find("offset") is not None
    return bool(said) and linked and below and not stays


def set_expressions(staff: xml.Element) -> None:
    """Make expressions of the staff texts under a staff that say only how to sound."""
    for text in filter(_is_an_expression, staff.findall("Measure/voice/StaffText")):
        text.tag = "Expression"
        # With no id it is the part's own: MuseScore links only two of one kind.
        xml.remove_all(text, "eid", *_OF_A_STAFF_TEXT)
