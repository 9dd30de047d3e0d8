"""The planner's time on long scores, beside one cold layout of the same measures."""

import time

import trio

from castoff.actors.engraver.actor import GetLayout
from castoff.engraving.casting import balance, choose
from scripts.bench import harness
from tests.support.scores import score, tune


async def run(options):
    harness.header("Measures", "One cold layout, s", "Planning, s", "Whole call, s")
    async with harness.running(options.engine, CASTOFF_RESIDENTS="0") as bench:
        for count in (1000, 10_000):
            path = bench.services.settings.work / f"{count}.mscx"
            path.write_bytes(score(tune(count)))
            draft = await bench.draft(await bench.open(path))
            started = time.perf_counter()
            await bench.services.engraver.ask(GetLayout(draft.styled(showFooter=False)))
            layout, started = time.perf_counter() - started, time.perf_counter()
            cast = await bench.run(balance.cast_off(draft, balance.Request()))
            whole, started = time.perf_counter() - started, time.process_time()
            choose.within(cast.model, cast.model.filled.page_count)
            harness.row(count, layout, time.process_time() - started, whole)


def main():
    trio.run(run, harness.parser(__doc__).parse_args())
