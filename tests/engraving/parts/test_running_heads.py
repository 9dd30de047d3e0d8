from castoff.engraving.parts.credits import set_credits
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.running_heads import fitted_heads, labelled
from castoff.engraving.parts.titles import beside
from castoff.engraving.score.edits import SetCredit
from tests.engraving.cues.band import finished
from tests.engraving.parts.music import with_part
from tests.support.scores import as_score, bar, frame, score


def part_of(*frames, **options):
    return with_new_parts(as_score(score([*frames, bar()], **options))).parts[0]


def line(part, name):
    return [part.raw_style(f"{name}{at}") for at in "LCR"]


def work_of(part):
    return part.alone()[0].findtext("Score/metaTag[@name='workTitle']")


def tagged(title):
    return f'<metaTag name="workTitle">{title}</metaTag>'


def test_the_work_and_the_player_replace_the_scores_own_header():
    part = part_of(frame("Suite"), style={"oddHeaderC": "Full score", "oddHeaderL": "$p"})
    head = "$:workTitle: \N{EN DASH} $i"
    assert line(part, "oddHeader") == ["", head, "$p"]
    assert line(part, "evenHeader") == ["$p", head, ""]
    assert work_of(part) == "Suite"


def test_an_old_scores_page_number_moves_from_the_foot_to_the_head():
    part = part_of(style={"showHeader": 0, "oddFooterR": "- $p -", "oddFooterC": "$C"})
    assert (part.number("showHeader"), line(part, "oddHeader")) == (1, ["", "$i", "$p"])
    assert line(part, "oddFooter") == ["", "$C", ""]


def test_a_copyright_in_the_header_is_kept_in_the_footer():
    part = part_of(style={"oddHeaderL": "© A. Smith", "showFooter": 0, "oddFooterL": "Draft"})
    assert (part.number("showFooter"), line(part, "oddFooter")) == (1, ["", "© A. Smith", ""])


def test_the_tag_is_used_only_if_it_says_more_of_the_printed_title():
    tags = ("Quartet in C, Op. 1", "draft_3_final")
    found = [work_of(part_of(frame("Quartet in C"), extra=tagged(tag))) for tag in tags]
    assert found == ["Quartet in C, Op. 1", "Quartet in C"]


def test_a_long_title_is_cut_at_a_word():
    assert work_of(part_of(frame("Variations " * 9))) == "Variations " * 4 + "Variations…"


def test_a_title_that_was_given_since_the_score_was_opened_is_in_the_head():
    whole = as_score(score([bar()]))
    whole = whole.with_draft(whole.full.edited([SetCredit("title", "Air")]))
    (part,) = with_new_parts(whole).parts
    assert ("workTitle" in part.raw_style("oddHeaderC"), work_of(part)) == (True, "Air")


def test_a_files_own_part_is_headed_only_if_its_first_page_names_nothing():
    bare, titled = (with_part(score([bar()]), score([*f, bar()])).parts[0] for f in ([], [frame()]))
    headed = labelled(bare, "R&B for $5")
    assert (line(headed, "oddHeader")[1], headed.number("headerFirstPage")) == (
        "R&B for $$5 \N{EN DASH} $I",
        1,
    )
    assert labelled(titled, "Air") is titled


def test_a_wide_title_leaves_room_for_a_long_name():
    title = "THE GRAND OVERTURE TO THE MARRIAGE OF THE MILLER'S DAUGHTER"
    name = "Clarinet 2 in Bb (doubling Bass Clarinet in Bb)"
    assert beside(title, name) == "THE GRAND OVERTURE TO THE\N{HORIZONTAL ELLIPSIS}"
    assert beside("Suite", name) == "Suite"


def test_a_long_head_takes_two_lines_on_narrow_paper_and_one_again_on_wide():
    part = part_of(frame("Fantasia on a Theme from The Marriage of Figaro"), names=["Violoncello"])
    narrow = fitted_heads(part.styled(pagePrintableWidth=4.6))
    assert line(narrow, "oddHeader")[1] == "$:workTitle:\n$i"
    assert fitted_heads(narrow.styled(pagePrintableWidth=7.2)).edits.keys() == {
        ("style", "pagePrintableWidth", 0)
    }


def test_a_long_title_that_is_set_later_takes_a_line_of_its_own():
    whole = with_new_parts(as_score(score([frame("Duo"), bar()], names=["Bass Clarinet"])))
    title = "Variations on a Theme from The Magic Flute by Wolfgang Amadeus Mozart, for Two Winds"
    proposal, _ = finished(set_credits(whole, {"title": title}))
    assert line(proposal.score.parts[0], "evenHeader")[1] == "$:workTitle:\n$i"
    sizes = [d.trees()[0].findtext(".//Text[style='title']/size") for d in proposal.score.drafts]
    assert sizes == ["10", "10"]
    again, _ = finished(set_credits(proposal.score, {"title": "Duo"}))
    assert again.score.full.trees()[0].find(".//Text[style='title']/size") is None


def test_an_untitled_parts_head_takes_a_title_that_is_set_later_and_loses_it_again():
    whole, heads = with_new_parts(as_score(score([bar()]))), []
    for title in ("Spring Dance", ""):
        whole = finished(set_credits(whole, {"title": title}))[0].score
        heads.append(line(whole.parts[0], "evenHeader")[1])
    assert heads == ["$:workTitle: \N{EN DASH} $i", "$i"]
