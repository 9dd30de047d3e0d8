from tests.engraving.parts.music import busy, tacet
from tests.support.command import castoff
from tests.support.scores import score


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
    assert rows[1].endswith("1 (was 0) 0 0 (was 1)")
    assert rows[2] == "02 Tuba.pdf 1 0 0 0"

    again = castoff_parts(env, folder)
    assert (again.returncode, "exists" in again.stderr, again.stdout) == (2, True, "")
