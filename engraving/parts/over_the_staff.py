"""Sets what a part has for everyone in one row over its staff, where the player looks for it."""

from collections.abc import Iterator

from castoff.engraving.score import elements, voices, xml


def _rivals(measure: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield each two tempo marks that are seen on one beat, the one in words first."""
    for tempos in voices.by_time(measure, "Tempo"):
        marks = list(filter(elements.is_visible, tempos))
        rates = [m for m in marks if m.xpath("text//sym") or "=" in xml.plain_text(m.find("text"))]
        if len(marks) == 2 and len(rates) == 1:
            yield sorted(marks, key=lambda mark: mark in rates)


def set_over_the_staff(staff: xml.Element) -> None:
    """Put letters and tempos above, and a metronome mark after its words and not over them."""
    for mark in staff.iter("RehearsalMark", "Tempo"):
        xml.remove_all(mark, "placement")
    for jump in staff.iter("Jump"):  # One that was centred on its barline would leave the line.
        xml.remove_all(jump, "align", "position")
    for measure in staff.xpath("Measure[count(voice/Tempo) > 1]"):
        for words, rate in _rivals(measure):
            for ours, theirs in zip(words.findall("text"), rate.findall("text"), strict=False):
                # MuseScore drops a plain space that stands alone between two tags.
                more = f"\N{NO-BREAK SPACE}{theirs.text or ''}"
                if len(ours):
                    ours[-1].tail = f"{ours[-1].tail or ''}{more}"
                else:
                    ours.text = f"{ours.text or ''}{more}"
                ours.extend(theirs)
            # With no id it is the part's own, and MuseScore does not link it to the score's words.
            xml.remove_all(words, "eid", "tempo", "followText")
            words[:0] = rate.findall("tempo")
            xml.remove(rate)
