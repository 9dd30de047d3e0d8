"""Files as people have them, broken files, and files past a limit. No engine is needed."""

import re
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castoff.engraving import limits
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import BadFile, NotAScore, Refusal, TooLarge
from castoff.engraving.score import archive, xml
from castoff.engraving.score.intake import recognise
from tests.support.loopback import web_server
from tests.support.musicxml import musicxml
from tests.support.scores import bar, frame, score, tune
from tests.support.variants import TEXT_VARIANTS, ZIP_VARIANTS, mxl, with_doctype, zip_of

TITLE = "Étude à 2 – 楽"
MUSICXML, MSCX = musicxml(TITLE), score([frame(TITLE), *tune(3)], style={"spatium": 2})


def with_parts(count):
    files = archive.unzip(recognise(MSCX).data)
    del files[archive.CONTAINER]
    for n in range(count):
        part = score(tune(3), extra=f"<name>Part {n}</name>")
        files[f"Excerpts/{n}_Part/{n}_Part.mscx"] = part
    return archive.zipped(files | {archive.CONTAINER: archive.container(list(files))})


@pytest.mark.parametrize("variant", TEXT_VARIANTS)
@pytest.mark.parametrize("clean", [MUSICXML, MSCX], ids=["musicxml", "mscx"])
def test_text_saved_another_way_gives_the_same_bytes(clean, variant):
    assert recognise(TEXT_VARIANTS[variant](clean)) == recognise(clean)


@pytest.mark.parametrize("variant", ZIP_VARIANTS)
def test_a_score_zipped_again_is_the_same_with_its_parts_in_order(variant):
    assert recognise(ZIP_VARIANTS[variant](mxl(MUSICXML))) == recognise(MUSICXML)
    found = Score.of(recognise(ZIP_VARIANTS[variant](with_parts(12))).data)
    assert (found.full.outline.title, found.full.spatium) == (TITLE, 2)
    assert [part.document.name for part in found.parts] == [f"Part {n}" for n in range(12)]


def test_timewise_becomes_partwise():
    def music(data):
        return recognise(data).data.replace(b"\n", b"")

    assert music(musicxml(timewise=True)) == music(musicxml())
    late = b'<measure number="2"><part id="P2"/>'
    with pytest.raises(BadFile, match=r"'P2'.*cannot be lined up"):
        recognise(musicxml(timewise=True).replace(b'<measure number="2">', late))


def test_a_part_with_no_id_is_the_one_listed_in_its_place():
    assert recognise(MUSICXML.replace(b'<part id="P1">', b"<part>")) == recognise(MUSICXML)


def test_the_bare_ampersand_that_musescore_writes_loses_no_text():
    broken = score([frame("Salt AND <Pepper>"), bar()]).replace(b"AND", b"&")
    assert Score.of(recognise(broken).data).full.outline.title == "Salt & <Pepper>"


SLIPS = {
    "white space before the declaration": lambda data: b"\r\n \t" + data,
    "a BOM and then white space": lambda data: b"\xef\xbb\xbf\n" + data,
    "trailing NULs": lambda data: data + b"\n" + bytes(300),
    "a control character": lambda data: data.replace(b"Salt ", b"Salt\x0b"),
    "a control character by its number": lambda data: data.replace(b"Salt ", b"Salt&#xB;"),
    "a bare ampersand": lambda data: data.replace(b"&amp;", b"&"),
    "a default namespace": lambda data: re.sub(
        rb"(<museScore|<score-partwise)", rb'\1 xmlns="urn:a"', data
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE score-partwise SYSTEM "partwise.dtd">'])
@pytest.mark.parametrize("pack", [bytes, mxl])
@pytest.mark.parametrize(
    "clean",
    [musicxml("Salt & Müller"), score([frame("Salt & Müller"), bar()])],
    ids=["musicxml", "mscx"],
)
def test_a_slip_that_musescore_forgives_gives_the_clean_score(clean, pack, doctype, slip):
    data = with_doctype(clean, doctype)
    spoilt = SLIPS[slip](data)
    assert spoilt != data
    assert recognise(pack(spoilt)) == recognise(pack(clean))


def test_nuls_inside_a_file_are_damage():
    with pytest.raises(BadFile, match="not well-formed"):
        recognise(MUSICXML.replace(b"</measure>", b"</measure>" + bytes(50), 1))


@pytest.mark.parametrize(
    ("label", "codec"), [("UTF-8", "latin-1"), ("UTF-16", "utf-8"), ("ANSI", "cp1252")]
)
def test_a_wrong_encoding_label_is_refused_as_that(label, codec):
    data = musicxml("Étude").decode().replace("UTF-8", label).encode(codec)
    with pytest.raises(BadFile, match=f"says that its encoding is {label}, and cannot be read"):
        recognise(data)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("MIDI", b"MThd\0\0\0\6<"),
        ("MIDI", b"RIFF\n\1\0\0RMIDdata<"),
        ("Guitar Pro", b"\x18FICHIER GUITAR PRO v5.00<"),
        ("Guitar Pro", b"BCFZ\4<"),
        ("Guitar Pro", zip_of({"VERSION": b"7.0", "Content/score.gpif": b"<GPIF/>"})),
        ("Capella", b"cap3-v:\0<"),
        ("Capella", zip_of({"score.xml": b'<score xmlns="http://www.capella.de/CapXML/2.0"/>'})),
        ("MEI", b'<mei xmlns="http://www.music-encoding.org/ns/mei"/>'),
    ],
)
def test_a_score_that_only_musescore_imports_is_named(name, data):
    with pytest.raises(BadFile, match=f"{name} file.*Open it in MuseScore") as refused:
        recognise(data)
    assert not isinstance(refused.value, NotAScore)  # A folder check passes those over.


def test_a_doctype_is_never_fetched_and_never_reaches_an_engine():
    with web_server({"/a.dtd": b'<!ENTITY a "b">'}) as (address, asked):
        found = recognise(with_doctype(MUSICXML, f'<!DOCTYPE a SYSTEM "{address}/a.dtd">'))
    assert (asked, found) == ([], recognise(MUSICXML))


_LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(12)) + '<!ENTITY e12 "">'


@pytest.mark.parametrize("declaration", ['<!ENTITY e0 "a">', '<!ENTITY e0 SYSTEM "{}">', _LAUGHS])
@pytest.mark.parametrize("place", ["text", "style", "part"])
def test_no_entity_is_expanded(tmp_path, declaration, place):
    (tmp_path / "private").write_text("private")
    doctype = f"<!DOCTYPE a [{declaration.format((tmp_path / 'private').as_uri())}]>"
    used = with_doctype(MSCX.replace(b"480", b"&e0;"), doctype)
    name = {"text": "a.mscx", "style": archive.STYLE, "part": "Excerpts/a/a.mscx"}[place]
    with pytest.raises(BadFile, match="expands none"):
        recognise(zip_of({"a.mscx": MSCX, name: used}))


def test_nor_is_one_in_an_attribute():
    used = MUSICXML.replace(b'number="2"', b'number="&two;"')
    with pytest.raises(BadFile, match="expands none"):
        recognise(with_doctype(used, '<!DOCTYPE a [<!ENTITY two "2">]>'))


@pytest.mark.parametrize("name", ["../a", "a/../../b", "/a", "..\\a", "C:\\a", "\\\\a\\b"])
def test_no_entry_may_lie_outside_the_zip(name):
    with pytest.raises(BadFile, match="outside its own folder"):
        recognise(zip_of({"a.mscx": MSCX, name: b"x"}))


REFUSED = {
    "holds no score": zip_of({"notes.txt": b"x"}),
    r"several scores \(a.mscx, b.mscx": zip_of({"a.mscx": MSCX, "b.mscx": MSCX}),
    "itself a zip": zip_of({"a.mscz": recognise(MSCX).data}),
    "compression": zip_of({"a.mscx": MSCX}, zipfile.ZIP_BZIP2),
    "name is not text": zip_of({"a.mscx": MSCX, "a\1": b""}),
    "a/a.mscx is cut off": zip_of({"a.mscx": MSCX, "Excerpts/a/a.mscx": MSCX[:-20]}),
    "<html> is not a score": b"<html/>",
    "style, not a score": b'<museScore version="4.20"><Style/></museScore>',
    "which MuseScore file version": b"<museScore/>",
    "no measures": musicxml(measures=0),
    "neither XML nor a zip": b"X:1\nK:C\nC<DEF|",
    "MIDI": b"MThd\0\0\0\6",
    "encoding": musicxml("Étude").decode().encode("latin-1"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(BadFile, match=cause):
        recognise(REFUSED[cause])


_SAMPLES = [MUSICXML, musicxml(timewise=True), MSCX, mxl(MUSICXML), with_parts(1)]


@settings(max_examples=600)
@given(st.sampled_from(_SAMPLES), st.randoms(use_true_random=True))
def test_a_spoilt_file_is_read_or_refused_and_never_crashes(sample, chance):
    data = bytearray(sample)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 1, 40])] = [chance.choice(b"\0\xff\x80<>&/9")]
    with suppress(Refusal):
        source = recognise(bytes(data))
        assert recognise(source.data) == source


@given(st.dictionaries(st.text("a./\\:É\0", max_size=6), st.binary(max_size=4), max_size=4))
def test_whatever_its_entries_are_called_none_escapes(extra):
    with suppress(Refusal):
        for name in archive.names(recognise(zip_of({"s.mscx": MSCX} | extra)).data):
            assert ".." not in name.split("/")
            assert not name.startswith(("/", "a:/"))


@given(st.lists(st.sampled_from(["&", "&amp;", "&#38;", "&x;", "<![CDATA[&]]>", "a", ";"])))
def test_mending_keeps_every_character(pieces):
    meaning = {"&amp;": "&", "&#38;": "&", "<![CDATA[&]]>": "&"}
    mended = xml.mend(f"<a>{''.join(pieces)}</a>".encode())
    assert xml.mend(mended) == mended
    assert (xml.parse(mended).text or "") == "".join(meaning.get(p, p) for p in pieces)


def test_depth_and_measures_have_limits_that_are_exact():
    def nested(depth):
        return b"<a>" * depth + b"</a>" * depth

    assert xml.parse(nested(limits.XML_DEPTH)).tag == "a"
    with pytest.raises(TooLarge, match="256 levels"):
        xml.parse(nested(limits.XML_DEPTH + 2))
    assert recognise(score([bar("")] * limits.MEASURES)).version == 470
    with pytest.raises(TooLarge, match="20,001 measures; the limit is 20,000"):
        recognise(score([bar("")] * (limits.MEASURES + 1)))


_UNDER_A_CAP = """
import pathlib, resource, sys
from castoff.actors.support import paths
from castoff.engraving import errors
from castoff.engraving.score import intake
resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
for name in sys.argv[1:]:
    try:
        intake.recognise(paths.read_file(pathlib.Path(name)))
    except errors.Refusal as refusal:
        print(refusal.code, refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_past_a_limit_the_refusal_fits_under_a_cap_on_memory_and_time(tmp_path):
    bomb = zip_of({"a.mscx": bytes(limits.UNZIPPED_BYTES + 1)})
    true_size = (limits.UNZIPPED_BYTES + 1).to_bytes(4, "little")
    one = zip_of({"a": b""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * 1_000_000
    crowd = one[:start] + directory + one[end : end + 12] + len(directory).to_bytes(4, "little")
    cases = {
        "over the limit of 100 MB": b"",
        "unpacks to over 256 MB": bomb,
        "cut off or damaged": bomb.replace(true_size, (99).to_bytes(4, "little")),
        "over 4,096 entries": crowd + one[end + 16 :],
        "over 4,000,000 XML elements": b"<a>" + b"<b/>" * 4_000_001 + b"</a>",
        "elements and attributes": b"<a>" + b'<b c="" d="" e="" f="" g=""/>' * 900_000 + b"</a>",
        "256 levels deep": b"<a>" * 1_000_000,
        "not well-formed": b"<museScore>&" + b"<![CDATA[" * 300_000,
    }
    files = [tmp_path / str(number) for number in range(len(cases))]
    for file, content in zip(files, cases.values(), strict=True):
        file.write_bytes(content)
    with files[0].open("wb") as sparse:
        sparse.truncate(8 << 30)
    said = subprocess.check_output([sys.executable, "-c", _UNDER_A_CAP, *files], text=True)
    for file in files:
        file.unlink()
    for cause, line in zip(cases, said.splitlines(), strict=True):
        assert cause in line


def test_a_bare_ampersand_in_the_zips_list_of_files_is_mended():
    listed = b'<container><rootfiles><rootfile full-path="R & B.mscx"/></rootfiles></container>'
    files = {"R & B.mscx": MSCX, archive.CONTAINER: listed}
    clean = files | {archive.CONTAINER: archive.container(["R & B.mscx"])}
    assert recognise(archive.zipped(files)) == recognise(archive.zipped(clean))


def test_a_lone_score_is_read_though_a_quote_in_its_name_spoils_the_list_of_files():
    xml = (
        b'<score-partwise><part-list><score-part id="a"/></part-list><part id="a"><measure/></part>'
    )
    files = {"You've Gone.xml": xml + b"</score-partwise>"}
    listed = (
        b"<container><rootfiles><rootfile full-path='You've Gone.xml'/></rootfiles></container>"
    )
    spoilt = archive.zipped(files | {archive.CONTAINER: listed})
    assert recognise(spoilt) == recognise(archive.zipped(files))


def test_a_chord_symbols_time_in_a_musescore_1_file_is_put_where_later_versions_read_it():
    inside = "<Harmony><root>17</root><tick>960</tick></Harmony><Chord><tick>0</tick></Chord>"
    old = f'<museScore version="1.14"><Staff><Measure>{inside}</Measure></Staff></museScore>'
    files = archive.unzip(recognise(old.encode()).data)
    mended = files[archive.main_entry(list(files))].decode()
    assert "<tick>960</tick><Harmony><root>17</root></Harmony><tick>0</tick><Chord/>" in mended
