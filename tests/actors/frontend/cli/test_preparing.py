import pytest

from castoff.actors.concert.programme_file import read_programme
from castoff.engraving.errors import InvalidArgument
from tests.actors.concert.test_preparing import duo
from tests.support.command import castoff


def test_a_concert_file_with_a_missing_piece_finishes_the_rest(env, folder):
    (folder / "in").mkdir()
    (folder / "in/a.mscx").write_bytes(duo("[red]Air"))
    toml = 'paths = ["a.mscx", "gone.mscz"]\ncues = false\n[players]\n"Desk 1" = ["Oboe"]\n'
    (folder / "in/concert.toml").write_text(toml, encoding="utf-8-sig", newline="\r\n")
    done = castoff(env, folder, "prepare", "in/concert.toml", "-o", "out")
    assert done.returncode == 2, done.stderr
    assert done.stdout.splitlines()[1].split()[:4] == ["[red]Air", "2", "3", "0"]
    assert {f.name for f in (folder / "out/Players").iterdir()} == {"Desk 1.pdf", "Violin 1.pdf"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('paths = ["a"]\n\ncue = true', "line 3, cue: There is no such key. Did you mean cues"),
        ('# paths\npaths = "a"', "line 2, paths: Expected `array"),
        ('paths = ["C:\\Users\\me.mscz"]', "line 1: Inside double quotes, a backslash"),
        ('\npaths = ["scores\\brahms.mscz"]', "line 2: Inside double quotes, a backslash"),
        ('paths = ["a"]\npaper = "a9"', "line 2, paper: There is no paper"),
        ('paths = ["a"]\n[players]\nA = ["x"]\nimpose = true', "line 4, players.impose"),
        ('paths = ["a"]\nimpose = yes', "line 2"),
        ("impose = true", "paths: It is missing"),
    ],
)
def test_a_bad_concert_file_gets_its_line_and_key(folder, text, said):
    (folder / "concert.toml").write_text(text)
    with pytest.raises(InvalidArgument, match=said):
        read_programme(folder / "concert.toml")
