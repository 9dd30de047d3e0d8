from tests.actors.frontend.tools.test_parts import words_of
from tests.engraving.parts.music import busy, tacet
from tests.support.command import castoff
from tests.support.marks import text
from tests.support.scores import bar, note, score


def castoff_parts(env, folder, *options):
    return castoff(env, folder, "parts", "duo.mscx", "-o", "out", *options)


def test_the_whole_job_and_a_refusal_to_do_it_twice(env, folder):
    duo = score(
        [*busy(24), *tacet(3), *busy(50)], [*busy(2), *tacet(75)], names=["[red]Oboe", "Tuba"]
    )
    (folder / "duo.mscx").write_bytes(duo)
    done = castoff_parts(env, folder, "--turns")
    assert done.returncode == 0, done.stderr
    assert sorted(f.name for f in (folder / "out").iterdir()) == ["01 [red]Oboe.pdf", "02 Tuba.pdf"]
    rows = [" ".join(row.split()) for row in done.stdout.splitlines()]
    assert rows[1].startswith("01 [red]Oboe.pdf")
    assert rows[1].endswith("1 (was 0) 0 0 (was 1) 0")
    assert rows[2] == "02 Tuba.pdf 1 0 0 0 0"

    again = castoff_parts(env, folder)
    assert (again.returncode, "exists" in again.stderr, again.stdout) == (2, True, "")


def test_a_tempo_mark_that_runs_off_a_part_is_an_error(env, folder):
    last = bar(note() * 3 + text("Molto meno mosso, " * 9, tag="Tempo") + note(), breaks="line")
    (folder / "duo.mscx").write_bytes(score([bar(), last], busy(2), names=["Oboe", "Tuba"]))
    done = castoff_parts(env, folder)
    assert done.returncode == 1, done.stderr
    errors = [row.split(": ")[1] for row in done.stdout.splitlines() if row.startswith("error")]
    assert errors == [f"{name}, page 1, measure 2" for name in ("Oboe", "Tuba")]


def test_two_pages_with_no_rest_lie_side_by_side_and_the_command_says_so(env, folder):
    (folder / "duo.mscx").write_bytes(score(busy(80), busy(80)))
    done = castoff(env, folder, "parts", "duo.mscx", "-o", "out", "--turns")
    assert "Do not print them back to back." in " ".join(done.stderr.split())
    assert all("duo" in page for page in words_of(min((folder / "out").iterdir())))
