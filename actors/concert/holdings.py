"""What a directory holds now: which files are castoff's own, and which a person has changed."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from castoff.actors.concert.record import File, Record, Theirs
from castoff.actors.support import paths, pdf
from castoff.engraving import words
from castoff.engraving.errors import Refusal
from castoff.engraving.proof.needs import Need, id_of


class Output(NamedTuple):
    """A file that the directory should hold."""

    content: bytes
    file: File

    @classmethod
    def of(
        cls,
        identity: str,
        content: bytes,
        key: str = "",
        music: str = "",
        prints: list[str] | None = None,
    ) -> "Output":
        """With no keys, any change of its content is a change of its music."""
        sha256 = paths.fingerprint(content)
        key = key or sha256
        return cls(
            content,
            File(
                identity=identity, sha256=sha256, key=key, music=music or key, prints=prints or []
            ),
        )


class _Changed(NamedTuple):
    name: str
    content: bytes
    theirs: Theirs


def _as_castoff_knows(prints: Sequence[str], own: Output) -> list[str]:
    """Give each page that a person has left as it was the print that castoff has for it.

    Those of a bound file are worked out from its parts, and not from its pixels.
    """
    known = dict(zip(pdf.prints(own.content), own.file.prints, strict=False))
    return [known.get(page, page) for page in prints]


class Holdings:
    """A directory's files, read once at the start of a run."""

    def __init__(
        self, directory: Path, old: Record | None, sources: Collection[object], *, overwrite: bool
    ) -> None:
        """`sources` has the hashes of the run's scores. A copy of one is nobody's own work."""
        self.directory, self._overwrite = directory, overwrite
        self._files = old.files if old else {}
        # The hash of each recorded file that is there.
        self.found: dict[str, str] = {}
        self._changed: dict[str, _Changed] = {}
        self.needs: list[tuple[str, Need]] = []
        self.warnings: list[str] = []
        self._set_aside = old.set_aside if old else {}
        self._by_identity = {file.identity: file for file in self._files.values()}
        for name, file in (self._set_aside | self._files).items():
            if (content := self._read(name)) is None:
                continue
            sha256 = paths.fingerprint(content)
            if name in self._files:
                self.found[name] = sha256
            if sha256 in sources:
                continue
            if file.theirs and file.theirs.sha256 == sha256:
                self._changed[file.identity] = _Changed(name, content, file.theirs)
            elif sha256 != file.sha256:
                prints = pdf.prints(content) if name.endswith(".pdf") else []
                theirs = Theirs(sha256, file.key, file.music, prints, file.revised)
                self._changed[file.identity] = _Changed(name, content, theirs)

    def take_over(self, model: "Holdings", identities: Mapping[str, str]) -> None:
        """Take in the parts and scores that people changed in a directory that this one follows.

        `identities` maps its files' to this one's. What a person has changed here stays.
        """
        for theirs, ours in identities.items():
            if theirs in model._by_identity:  # It tells whether the music has been corrected.
                self._by_identity.setdefault(ours, model._by_identity[theirs])
        for identity, changed in model._changed.items():
            if identity in identities:
                own = self._changed.get(identities[identity])
                if own is None or (own.theirs.inherited and own.content != changed.content):
                    taken = _Changed("", changed.content, replace(changed.theirs, inherited=True))
                    self._changed[identities[identity]] = taken
                elif own.content != changed.content:
                    self.warnings.append(
                        f"{own.name} is marked otherwise in the earlier directory."
                    )
            elif changed.name.startswith("Players/"):
                self.warnings.append(
                    f"{changed.name} was changed by a person in the earlier directory, and does "
                    "not follow. Only a part's own PDF does."
                )

    def strays(self, names: Collection[str]) -> list[str]:
        """Warn of files in a folder that has left the set, and of parts under an earlier name."""
        old, new = (
            {n.partition("/")[0] for n in each if "/" in n} for each in (self._files, names)
        )
        left = {
            path for folder in old - new - {".."} for path in self.path(folder).rglob("*")
        }.union(*map(self.directory.glob, ("Parts/*.pdf", "[0-9]*/Parts/*.pdf")))
        found = {p.relative_to(self.directory).as_posix() for p in left if p.is_file()} - {*names}
        if shown := sorted(name for name in found if not re.search(r"/\.|\.bak-", name)):
            return [
                f"These are no part of the set, and are in no folder: {words.listing(shown)}. To "
                "have a marked part bound, give it the name and place that the part has now."
            ]
        return []

    def set_aside(self, moved: Mapping[str, str], staying: Collection[str]) -> dict[str, File]:
        """Record people's files whose piece or player is gone, so that they can come back.

        `moved` has the new names of the files that leave, and `staying` the identities that do not.
        """
        old = self._set_aside | self._files
        return {
            moved.get(each.name, each.name): replace(old[each.name], theirs=each.theirs)
            for identity, each in self._changed.items()
            if identity not in staying and (each.name in moved or each.name in self._set_aside)
        }

    def path(self, name: str) -> Path:
        return self.directory.joinpath(*name.split("/"))

    def _read(self, name: str) -> bytes | None:
        # A record comes with its directory, so a name in it must not lead out of that.
        if (
            ".." in name.split("/")
            or "\\" in name
            or ":" in name
            or os.path.islink(self.path(name))
        ):
            return None
        try:
            return paths.read_file(self.path(name))
        except Refusal:
            return None

    def is_theirs(self, name: str) -> bool:
        return any(each.name == name for each in self._changed.values())

    def identity_of(self, name: str) -> str:
        return self._files[name].identity

    def made_before(self, name: str, key: str, identity: str) -> Output | None:
        """Give a file that castoff made from the same things, if it is there and untouched."""
        file = self._files.get(name)
        if (
            file
            and (file.key, file.identity) == (key, identity)
            and self.found.get(name) == file.sha256
        ):
            content = self._read(name)
            return Output(content, file) if content else None
        return None

    def _notes(self, name: str, own: File, theirs: Theirs) -> Iterator[Need]:
        cure = "Move it away to get castoff's new one. To replace all such files, send overwrite."
        if name.endswith(".pdf") and not theirs.prints:
            message = f"{name} has been replaced by a file that cannot be read as a PDF. {cure}"
            yield Need(
                id=id_of(name, theirs.sha256), kind="their_file", severity="error", message=message
            )
        elif theirs.music not in ("", own.music):
            message = (
                f"{name} was changed by a person and is kept, but its music has changed since. "
                f"{cure}"
            )
            yield Need(
                id=id_of(own.identity, own.music),
                kind="their_file",
                severity="error",
                message=message,
            )
        elif theirs.late:
            message = (
                f"{name} was changed by a person and is kept. Its music has been corrected since "
                "it was first printed. Was their file made from the corrected one? If so, accept "
                f"this. If not: {cure}"
            )
            about = id_of(own.identity, own.music, "late")
            yield Need(id=about, kind="their_file", severity="question", message=message)
        elif theirs.key not in ("", own.key) and name.endswith(".pdf"):
            message = (
                f"{name} was changed by a person and is kept, so it lacks a later change of "
                f"layout or cues. Is it still right? {cure}"
            )
            yield Need(
                id=id_of(own.identity, own.key),
                kind="their_file",
                severity="question",
                message=message,
            )

    def keeping(self, name: str, output: Output) -> Output:
        """Give a person's version of a file in place of castoff's, if there is one to keep."""
        was = self._by_identity.get(output.file.identity)
        if was and (was.revised or was.music not in ("", output.file.music)):
            output = output._replace(file=replace(output.file, revised=True))
        changed = self._changed.get(output.file.identity)
        if changed is None or self._overwrite or changed.content == output.content:
            return output
        theirs = changed.theirs
        if not theirs.key:  # The first format does not say what it was made from.
            theirs = Theirs(theirs.sha256, output.file.key, output.file.music, theirs.prints)
        if was and was.key == theirs.key and was.prints and was.prints == output.file.prints:
            theirs = replace(theirs, key=output.file.key)  # It would be printed just the same.
        if not (was and was.theirs and was.theirs.sha256 == theirs.sha256) and output.file.prints:
            theirs = replace(theirs, prints=_as_castoff_knows(theirs.prints, output))
        self.needs += [(name, need) for need in self._notes(name, output.file, theirs)]
        advice = ""
        if name.endswith("Score.mscz"):
            advice = " To make it the source, copy it out of this directory and prepare that copy."
        elif name.endswith(".mscz"):
            advice = " No PDF is made from it: export one from MuseScore over the part's own."
        self.warnings.append(f"{name} was changed by a person, and is kept.{advice}")
        return Output(changed.content, replace(output.file, theirs=theirs))
