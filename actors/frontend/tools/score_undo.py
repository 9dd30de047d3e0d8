"""The tool `score_undo`."""

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import Count, EditArguments, Summary, caller_of, summarise
from castoff.actors.jobs.editor import Travel


class MoveArguments(EditArguments, frozen=True, kw_only=True):
    steps: Count = 1


async def move_by(call: Call, args: MoveArguments, steps: int) -> Summary:
    """Go forward by so many versions, or back if negative."""
    travel = Travel(args.score_id, args.expected_version, steps, args.part, caller_of(call))
    done = await call.services.jobs.ask(travel)
    return summarise(done.result, args.score_id, done.after.version, done.after.warnings)


@tool("Undo", Effect.CHANGES)
async def score_undo(call: Call, args: MoveArguments) -> Summary:
    """Go back by `steps` versions. The score and its parts share one history; `part` only chooses
    whose pages the reply shows. An edit after an undo drops the versions ahead.
    """
    return await move_by(call, args, -args.steps)
