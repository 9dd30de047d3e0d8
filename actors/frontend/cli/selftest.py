"""`castoff doctor --self-test`: a small job from start to end, and a report fit to publish."""

import platform
import re
import tempfile
import time
from collections.abc import AsyncGenerator
from importlib.resources import files
from pathlib import Path

import castoff
from castoff.actors.frontend.cli.diagnosis import Rows, engine_report
from castoff.actors.frontend.cli.session import Session
from castoff.actors.support import pdf
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import EngineFailed, as_refusal
from castoff.kernel import sole_exception

_STEPS = ("Open", "Check", "Fix", "Parts", "Save")
# In sp: far enough to put the sample's first dynamic among its notes.
_INTO_THE_STAFF = -4
# From the start of an absolute path to its last separator. A folder's name may have spaces.
_FOLDERS = re.compile(r"(?:\b[A-Za-z]:|(?<![\w\\/]))[\\/](?:[^\\/\n:|]*[\\/])+")


def anonymous(text: str, settings: Settings) -> str:
    """Take out every folder's name and the user's, and leave the names of files."""
    own = (settings.home, settings.work, settings.sandbox, settings.cache)
    for folder in sorted(map(str, own), key=len, reverse=True):
        text = text.replace(folder, "/folder/…")
    text = _FOLDERS.sub("…/", text)
    user = settings.home.name
    return re.sub(rf"(?<!\w){re.escape(user)}(?!\w)", "USER", text) if user else text


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise EngineFailed(otherwise)


async def _steps(session: Session, folder: Path) -> AsyncGenerator[str, None]:
    """Do each of `_STEPS`, and yield what came of it."""
    sample = folder / "Duo für Flöte.musicxml"
    sample.write_bytes(files("castoff.data").joinpath("self-test.musicxml").read_bytes())
    opened = await session.call("score_open", path=str(sample))
    score = {"score_id": opened.score_id}
    _expect(len(opened.instruments) == 2, "The duet does not have two instruments.")
    yield f"a duet of {opened.measure_count} measures"

    await session.call("element_offset", **score, id="DYNAMIC#0", dy=_INTO_THE_STAFF)
    checked = await session.call("layout_check", **score, kinds=["collision"])
    _expect(checked.findings, "A dynamic that was put on the notes was not found.")
    yield "a collision was made and found"

    fixed = await session.call("layout_fix", **score, kinds=["collision"])
    _expect(fixed.changed and not fixed.remaining, "The collision was not cured.")
    yield "it was cured"

    made = await session.call("parts_create", **score)
    parts = await session.call("parts_export", **score, directory=str(folder / "Parts"))
    pages = [pdf.page_count(Path(path).read_bytes()) for path in parts.paths]
    _expect(pages == [1, 1], f"The parts should be of one page each, and are of {pages}.")
    yield "2 PDFs"

    for name in ("Duo.pdf", "Duo.mscz"):
        await session.call("score_save", **score, path=str(folder / name))
    again = await session.call("score_open", path=str(folder / "Duo.mscz"))
    _expect(again.systems == fixed.systems, "The saved score opens with other systems.")
    linked = sum(part.linked for part in made.parts)
    _expect(len(again.parts) == linked, "The saved score opens without its parts.")
    yield "a PDF, and an .mscz that opens as it was saved"


async def self_test(session: Session) -> tuple[Rows, bool]:
    """Try the engine in use on a sample, and give the report's rows and whether all went well."""
    settings = session.toolbox.services.settings
    rows = [
        ("castoff", castoff.__version__),
        ("System", f"{platform.platform()}, Python {platform.python_version()}"),
        *(await engine_report(session))[0],
    ]
    passed = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        steps = _steps(session, Path(folder))
        for name in _STEPS:
            began = time.monotonic()
            try:
                rows.append((name, f"ok, {await anext(steps)} ({time.monotonic() - began:.1f} s)"))
            except Exception as error:  # A bug belongs in the report as much as a refusal does.
                refusal = as_refusal(sole_exception(error))
                rows.append((name, f"FAILED, {refusal.code}: {refusal.text}"))
                passed = False
                break
        await steps.aclose()
    rows.append(("Self-test", "passed" if passed else "failed"))
    return [(label, anonymous(text, settings)) for label, text in rows], passed
