"""Makes a part's XML load as a score of its own, so that an engine need not load the rest."""

from collections.abc import Mapping

from castoff.engraving.score import xml
from castoff.engraving.score.links import unlink
from castoff.engraving.score.outline import score_of


def stand_alone(root: xml.Element, score_meta: Mapping[str, str]) -> None:
    """Give a part's tree the score's tags, and cut its links to the score."""
    score = score_of(root)
    # Headers and footers read the score's tags, where the part has none of that name.
    own = {tag.get("name"): tag for tag in score.iterchildren("metaTag")}
    for name, text in score_meta.items():
        if name not in own:
            score.findall("Part")[0].addprevious(xml.new("metaTag", text, name=name))
    unlink(score)
    xml.remove_all(score, "name", "initialPartId", "Tracklist")
