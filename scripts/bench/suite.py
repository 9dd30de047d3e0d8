"""Opens and renders every file of the MusicXML test suite, and lists the refusals."""

import trio

from castoff.actors.engraver.actor import Normalise
from castoff.engraving.errors import Refusal
from castoff.engraving.score.intake import Source
from scripts.bench.harness import SHARED, chosen_scores, header, parser, row, running


async def _engine_alone(bench, file):
    """What the engine makes of the file's own bytes, with none of castoff's checks."""
    if file.suffix.lower() == ".mxl":
        return "not tried"
    try:
        await bench.services.engraver.ask(Normalise(Source("musicxml", file.read_bytes())))
    except Refusal:
        return "refuses it"
    return "loads it"


async def _run(options):
    files, drawn = chosen_scores(options), 0
    header("File", "Code", "Cause", "The engine alone")
    async with running(options.engine) as bench:
        for file in files:
            try:
                score_id = await bench.open(file)
                pictured = await bench.call("score_render", score_id=score_id, pages=[1], dpi=40)
                drawn += len(pictured.images)
            except Refusal as refusal:
                cause = str(refusal).removeprefix(f"{file}: ").partition(" Log: ")[0]
                row(
                    file.stem,
                    refusal.code,
                    cause.replace("|", "/"),
                    await _engine_alone(bench, file),
                )
    print(f"\n{drawn} of {len(files)} files open and render on {options.engine}.")


def main():
    found = parser(__doc__)
    found.set_defaults(scores=SHARED / "musicxml-suite")
    trio.run(_run, found.parse_args())
