"""How long work says what it is doing."""

from collections.abc import Awaitable, Callable

Progress = Callable[[str], Awaitable[None]]


async def no_progress(text: str) -> None:
    pass


class Step(str):
    """A line of progress that also says how far the work has got. `total` is None if unknown."""

    done: int
    total: int | None

    def __new__(cls, text: str, done: int, total: int | None) -> "Step":
        step = super().__new__(cls, text)
        step.done, step.total = done, total
        return step
