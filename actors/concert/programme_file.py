"""Reads a concert.toml: the arguments of `concert_prepare`, under the same names."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from castoff.actors.concert.options import Choices
from castoff.actors.support import paths
from castoff.engraving.concert.house import House
from castoff.engraving.errors import InvalidArgument, Refusal


class Written(Choices, frozen=True, kw_only=True):
    """What a concert.toml asks for. The caller says where the files go, and what they replace."""

    paths: Annotated[list[str], msgspec.Meta(min_length=1)]
    like: str | None = None
    accept: list[str] | None = None


class Read(NamedTuple):
    """A concert.toml as it was at one moment."""

    written: Written
    sha256: str


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Written)}
# A comment, a string in single quotes, or what is inside double ones.
_STRINGS = re.compile(r"""#.*|'[^']*'|"((?:[^"\\]|\\.)*)"?""")


def _line_of(text: str, key: str, after: int = 0) -> int:
    """Find the line on which a key is set, or its table begins."""
    setting = re.compile(rf"""\s*\[?\s*["']?{re.escape(key)}["']?\s*[=\].]""")
    lines = enumerate(text.splitlines(), 1)
    return next((at for at, line in lines if at > after and setting.match(line)), max(after, 1))


def _check(key: str, value: object) -> None:
    if key not in _TYPES:
        near = difflib.get_close_matches(key, _TYPES, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(_TYPES)}."
        raise InvalidArgument(f"There is no such key. {hint}")
    msgspec.convert(value, _TYPES[key])
    if key in ("preset", "paper", "score_paper"):
        House(**{key: value}).check()  # type: ignore[arg-type]


def _refuse_backslashes(path: Path, text: str) -> None:
    """Refuse a Windows path in double quotes, where TOML takes a backslash for an escape."""
    for number, line in enumerate(text.splitlines(), 1):
        quoted = (found[1] or "" for found in _STRINGS.finditer(line))
        if any(re.search(r"\\(?!u[0-9a-fA-F]{4}|\")", each.replace("\\\\", "")) for each in quoted):
            raise InvalidArgument(
                f"{path}, line {number}: Inside double quotes, a backslash (\\) is not read as "
                "itself. Use / in its place, or put the path in single quotes."
            )


def read_programme(path: Path) -> Read:
    """Give a file's arguments, with paths taken from its folder, or refuse it by line and key."""
    content = paths.read_file(path)
    try:
        table = tomllib.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InvalidArgument(f"{path} is not in UTF-8. Save it as that.") from None
    except tomllib.TOMLDecodeError as error:
        _refuse_backslashes(path, text)
        raise InvalidArgument(f"{path} is not TOML: {error}.") from None
    _refuse_backslashes(path, text)
    for player, parts in table["players"].items() if isinstance(table.get("players"), dict) else ():
        if not (isinstance(parts, list) and all(isinstance(part, str) for part in parts)):
            line = _line_of(text, player, _line_of(text, "players"))
            raise InvalidArgument(
                f"{path}, line {line}, players.{player}: Expected a list of part names, such as "
                '["Flute 1"]. Options go above [players].'
            )
    for key, value in table.items():
        try:
            _check(key, value)
        except (Refusal, msgspec.ValidationError) as error:
            raise InvalidArgument(f"{path}, line {_line_of(text, key)}, {key}: {error}") from None
    if "paths" not in table:
        raise InvalidArgument(f'{path}, line 1, paths: It is missing. Add paths = ["first.mscz"].')
    table["paths"] = [str(path.parent / paths.as_written(each)) for each in table["paths"]]
    if "like" in table:
        table["like"] = str(path.parent / paths.as_written(table["like"]))
    return Read(msgspec.convert(table, Written), paths.fingerprint(content))
