import msgspec
from lxml import html

from castoff.engraving.concert.dossier import Dossier, Item, State
from castoff.engraving.concert.folders import (
    Bound,
    Folder,
    Holding,
    Printing,
    booklet_order,
    folder_files,
    sections_of,
)
from castoff.engraving.concert.notices import BLANK, notice, statement
from castoff.engraving.concert.report import Left, Report, Reprint, Since, write_report
from castoff.engraving.concert.seating import Place
from castoff.engraving.proof.needs import Need


def part(pages, **more):
    return Item(
        name="Oboe", file="Parts/1 #.pdf", after=State(pages, 1, 0, 0, b"png"), size=(9, 12), **more
    )


def piece(title="Air", **more):
    return Dossier(title=title, source="air.mscz", folder=title, **more)


def sections(programme, binding="booklet", size=(9, 12), **bound):
    pages = {f"{p.folder}/{i.file}": i.after and i.after.pages for p, own in programme for i in own}
    holdings = [Holding(each, Place(), items) for each, items in programme]
    return sections_of("Oboe", holdings, Bound(binding, size, **bound), pages)


def outline(programme, binding="booklet"):
    return [(s.bookmark, s.file or s.notice[-1].text) for s in sections(programme, binding)]


def test_each_piece_opens_on_the_side_that_its_turns_were_planned_for():
    assert outline([(piece("A"), []), (piece("B"), [part(3)])]) == [
        ("1. A", "TACET"),
        (None, BLANK[0].text),
        ("2. B", "B/Parts/1 #.pdf"),
    ]


def test_contents_list_the_tacets_and_a_part_that_suits_either_side_needs_no_blank_page():
    parts = [[part(1)], [], [part(1, tacets=["II. Air"])], [part(2, either_side=True)]]
    contents, *rest = sections(
        [(piece(title), own) for title, own in zip("ABCD", parts, strict=True)]
    )
    assert [(row.text, row.right) for row in contents.notice[2:]] == [
        *(("1.  A", "2"), ("2.  B", "TACET"), ("3.  C", "3"), ("Tacet in II. Air", "")),
        ("4.  D", "4"),
    ]
    assert [(each.file[0], each.page) for each in rest] == [("A", 2), ("C", 3), ("D", 4)]


def test_contents_list_the_songs_of_a_set():
    parts = [[part(1)], [part(4, songs=[("Autumn", 1), ("Woods", 3)], either_side=True)], []]
    contents, *_ = sections([(piece(title), own) for title, own in zip("ABC", parts, strict=True)])
    rows = [(row.text, row.right) for row in contents.notice[3:-1]]
    assert rows == [("2.  B", "3"), ("Autumn", "3"), ("Woods", "5")]


def test_a_flip_folders_tunes_keep_their_numbers_and_its_contents_run_on():
    programme = [(piece(f"T{n}"), [part(1)] * (n != 2)) for n in range(1, 31)]
    book = sections(programme, "tablet", (7, 5), is_a_book=True, cards=True)
    assert [(each.number, each.page) for each in book if each.file][:2] == [(1, None), (3, None)]
    listed = [row.text for each in book if not each.file for row in each.notice]
    assert (listed[-1], len(book) - 29) == ("30.  T30", 2)


def test_a_tablet_gets_no_blank_page():
    assert len(outline([(piece(), [part(1)]), (piece(), [part(1)])], "tablet")) == 2


def test_music_that_failed_is_never_called_tacet():
    failed = Item(name="Oboe", file="x", failure="It crashed.")
    notices = outline([(piece(failure="No file."), []), (piece(), [failed])], "tablet")
    assert [text for _, text in notices] == ["This music could not be prepared"] * 2


def test_a_tacet_page_names_the_movement_and_one_in_doubt_is_not_called_tacet():
    movement = piece("Symphony", movement="III. Scherzo")
    assert Holding(movement, Place(), []).notice("Oboe") == statement(
        "Symphony",
        "III. Scherzo",
        "Oboe",
        "TACET",
    )
    doubtful = Holding(movement, Place((), ("Slider",), True), []).notice("Oboe")
    assert doubtful[-1].text == "A part is not yet assigned: Slider. Ask the librarian"


def test_a_booklet_folds_into_order():
    assert booklet_order(8) == [(7, 0), (1, 6), (5, 2), (3, 4)]


def test_no_name_leaves_the_folder_or_takes_anothers_file():
    files = folder_files(["../A", "a/b", "A:B", "Aux"])
    assert [file.removeprefix("Players/") for file in files.values()] == [
        "-A.pdf",
        "a-b.pdf",
        "A-B (2).pdf",
        "Aux_.pdf",
    ]


def test_a_notice_keeps_its_words_as_text():
    tree = notice(statement("R & <b>J</b>\x00"), (8, 11)).document.tree()
    assert tree.findtext(".//VBox/Text/text") == "R & <b>J</b>"


def test_the_report_keeps_names_as_text_and_links_to_each_file():
    need = Need(severity="error", kind="collision", message="<i>f</i> touches", picture=b"png")
    failure = Need(severity="failure", kind="failure", message="No <file>.")
    items = [part(3, changes={"move": 1})]
    pieces = [piece("<script>$body", items=items), piece("Lost", failure="No <file>.")]
    programme = [Holding(pieces[0], Place((), ("<Fife>",), True), [])]
    folders = [Folder("A&B", "Players/A&B.pdf", programme)]
    order = [Printing(["Booklets/A&B.pdf"], 5, (8.27, 11.69), "booklet")]
    reprint = [Since("", [Reprint(file="Players/A&B.pdf", piece=None, part="A&B", pages=[2])])]
    left = [Left(failure, 2), Left(need, 1, "Oboe")]
    page = html.fromstring(write_report(Report(pieces, left, 0, folders, order, reprint)).decode())
    text = page.text_content()
    assert not page.xpath("//script | //i")
    for words in ("<script>$body", "<i>f</i> touches", "No <file>.", "not yet assigned"):
        assert words in text
    assert "2 sheets of A3 (420 × 297 mm), booklet" in text
    assert {link for link in page.xpath("//a/@href") if link[0] != "#"} == {
        "Players/A%26B.pdf",
        "Booklets/A%26B.pdf",
        "%3Cscript%3E%24body/Parts/1%20%23.pdf",
    }
    assert all(source.startswith("data:") for source in page.xpath("//img/@src"))


def test_a_player_with_two_parts_is_tacet_only_where_both_are():
    own = [part(1, tacets=["I", "III"]), part(1, tacets=["II", "III"])]
    contents = sections([(piece("A"), own), (piece("B"), []), (piece("C"), [])])[0]
    assert [row.text for row in contents.notice if "Tacet" in row.text] == ["Tacet in III"]


def test_a_part_that_is_the_same_in_every_piece_is_named_once():
    def listed(*names):
        parts = ([msgspec.structs.replace(part(1), name=name)] for name in names)
        contents = sections([(piece(str(n)), own) for n, own in enumerate(parts)])[0]
        return [row.text for row in contents.notice if row.text in names]

    assert listed("HAUTBOIS_1", "Hautbois 1", "Hautbois 1") == ["HAUTBOIS_1"]
    assert listed("Oboe 2", "English Horn", "Oboe 2") == ["Oboe 2", "English Horn", "Oboe 2"]


def test_a_short_folder_whose_music_begins_on_the_left_opens_with_its_contents():
    contents, music = sections([(piece("A"), [part(2, opens_on_the_left=True)])])
    assert (contents.bookmark, contents.notice[-1].right, music.bookmark) == (
        "Contents",
        "2",
        "1. A",
    )


def test_the_report_lists_every_page_to_print_again():
    pages = list(range(1, 60, 2))
    reprint = [Since("", [Reprint(file="Score.pdf", piece=None, part=None, pages=pages)])]
    page = html.fromstring(write_report(Report([], [], 0, [], [], reprint)).decode())
    assert page.xpath("//td[@data-of='Pages']/text()") == [", ".join(map(str, pages))]
