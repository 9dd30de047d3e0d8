import base64
import json
import os
import re
import sys

import pytest
from lxml import html

from castoff.engraving.score import archive
from tests.engraving.parts.music import busy, rehearsal
from tests.support.command import castoff
from tests.support.marks import marked, text
from tests.support.scores import bar, frame, score

TITLE = "<script>alert(1)</script> & [bold]$rows"
CLEAN = score([bar()])
FAULTY = score([frame(TITLE), marked(text("<img src=x>", at=(0, 3)))])


def test_a_folder_is_checked_past_a_bad_file(env, folder):
    (folder / "inner/Excerpts").mkdir(parents=True)
    files = {
        "a bad.mscz": b"%PDF-1.7",
        "clean.MSCX": CLEAN,
        "inner/faulty.mscx": FAULTY,
        "inner/Excerpts/part.mscx": CLEAN,
        "._clean.mscx": b"\0",
        "catalogue.xml": b"<works/>",
        "playback.mid": b"MThd",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    done = castoff(env, folder, "check", ".", "clean.MSCX", "--json")
    bad, clean, faulty = json.loads(done.stdout)["scores"]
    assert (done.returncode, bad["error"]["code"]) == (2, "BAD_FILE")
    assert (clean["path"], clean["error"], clean["findings"]) == ("clean.MSCX", None, [])
    assert (faulty["title"], faulty["counts"]) == (TITLE, {"collision": 1})
    assert [s["path"] for s in json.loads(done.stdout)["skipped"]] == [
        "catalogue.xml",
        "playback.mid",
    ]
    assert re.search("Skipped: .*playback.mid: The file is a MIDI file", done.stderr)
    assert castoff(env, folder, "check", "clean.MSCX").returncode == 0


def test_a_part_that_came_with_the_file_is_checked_and_completed(engine_env, folder):
    lettered = score([bar(), marked(rehearsal("A"))], busy(2))
    files = {"in.mscx": lettered, "Excerpts/0_Part/0_Part.mscx": score([bar(), bar()])}
    (folder / "in.mscz").write_bytes(archive.zipped(files))
    done = castoff(engine_env, folder, "check", "in.mscz", "--parts", "--report", "out.html")
    assert (done.returncode, "missing_mark" in done.stdout) == (1, True), done.stderr
    assert ", page 1, measure 2" in (folder / "out.html").read_text("utf-8")
    assert (
        castoff(engine_env, folder, "fix", "in.mscz", "--parts", "-o", "out.mscz").returncode == 0
    )
    assert castoff(engine_env, folder, "check", "out.mscz", "--parts").returncode == 0


def test_the_report_stands_alone_and_keeps_text_as_text(env, folder):
    (folder / "<b>.mscx").write_bytes(FAULTY)
    done = castoff(env, folder, "check", "<b>.mscx", "--report", "out.html")
    assert (done.returncode, "1 error" in done.stdout) == (1, True)
    page = html.fromstring((folder / "out.html").read_bytes())
    assert (page.findtext(".//h2"), page.findtext(".//a")) == (TITLE, "<b>.mscx")
    assert "“<img src=x>”" in page.find(".//figcaption").text_content()
    assert page.xpath("//script | //link") == []
    (source,) = page.xpath("//@src")
    assert base64.b64decode(source.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")


def test_fix_writes_a_score_that_passes_the_check(engine_env, folder):
    (folder / "in.mscx").write_bytes(FAULTY)
    done = castoff(engine_env, folder, "fix", "in.mscx", "-o", "out.mscz")
    assert ["collision", "1", "0"] in [line.split() for line in done.stdout.splitlines()]
    assert castoff(engine_env, folder, "check", "out.mscz").returncode == 0
    assert (folder / "in.mscx").read_bytes() == FAULTY


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("empty",), "no scores there"),
        (("in.mscx", "--kind", "typo"), "The kinds: collision"),
        (("in.mscx", "--report", "in.mscx"), "must end in .html"),
        (("in.mscx", "--report", "old.html"), "exists"),
    ],
)
def test_bad_arguments_are_named(env, fake, folder, arguments, cause):
    (folder / "empty").mkdir()
    (folder / "in.mscx").write_bytes(CLEAN)
    (folder / "old.html").write_text("mine")
    done = castoff(env | fake.env, folder, "check", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert (folder / "old.html").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
def test_a_staff_of_no_size_and_a_name_in_an_old_encoding_spoil_no_folder(env, folder):
    (folder / "flat.mscx").write_bytes(score([bar()], style={"spatium": 0}))
    (folder / os.fsdecode(b"\xe9tude.mscx")).write_bytes(CLEAN)
    done = castoff(env, folder, "check", ".", "--json")
    flat, old = json.loads(done.stdout)["scores"]
    assert (done.returncode, "spatium is 0" in flat["error"]["message"]) == (2, True)
    assert (old["path"], old["error"], old["findings"]) == ("?tude.mscx", None, [])
