"""Refuses a relative path where the client's working folder is no place for a user's files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from castoff.actors.score.actor import Look
from castoff.actors.services import Services
from castoff.actors.support import paths
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import InvalidArgument

_PATH_ARGUMENTS = ("path", "directory", "paths", "like")
_SYSTEM = ("/Applications", "/System", "/Library", "/usr/bin", "/usr/lib", "/usr/share", "/snap")
_WINDOWS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "SYSTEMROOT")


def _is_a_programs(folder: Path, settings: Settings) -> bool:
    """Whether a folder is the root, or one in which programs are installed or keep their data."""
    home = settings.home
    places = [
        *map(Path, _SYSTEM),
        *(Path(value) for name in _WINDOWS if (value := settings.environ.get(name))),
        *(home / name for name in ("Applications", "Library/Application Support", "AppData")),
        settings.config_home,
    ]
    temporary = folder.is_relative_to(home / "AppData/Local/Temp")
    return folder == folder.parent or (any(map(folder.is_relative_to, places)) and not temporary)


async def refuse_stray_paths(services: Services, given: Mapping[str, Any]) -> None:
    """Refuse a call whose relative path names nothing, in a folder that no user would mean."""
    values = (given.get(name) or [] for name in _PATH_ARGUMENTS)
    texts = [text for value in values for text in ([value] if isinstance(value, str) else value)]
    for text in texts:
        path = paths.as_written(text)
        if path.is_absolute() or os.path.lexists(path):
            continue
        if not _is_a_programs(Path.cwd(), services.settings):
            continue
        folder = services.settings.home
        if "score_id" in given:
            snapshot = await services.ask_score(given["score_id"], Look())
            folder = Path(snapshot.manifest.path).parent
        raise InvalidArgument(
            f"{path} is a relative path, and the client started castoff in {Path.cwd()}, which is "
            f"no folder of yours. Send a full path, such as {folder / path}."
        )
