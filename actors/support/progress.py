"""How long work says what it is doing."""

from collections.abc import Awaitable, Callable

Progress = Callable[[str], Awaitable[None]]


async def no_progress(text: str) -> None:
    pass
