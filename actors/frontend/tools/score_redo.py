"""The tool `score_redo`."""

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import Summary
from castoff.actors.frontend.tools.score_undo import MoveArguments, move_by


@tool("Redo", Effect.CHANGES)
async def score_redo(call: Call, args: MoveArguments) -> Summary:
    """Go forward again by `steps` versions, after score_undo."""
    return await move_by(call, args, args.steps)
