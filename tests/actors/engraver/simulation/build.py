"""How one build of MuseScore differs from another, and the journal of what it was made to do."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Build:
    # Holds this description and the journal.
    folder: str
    deno: str
    app: str = "MuseScoreStudio4"  # the name of its data folder
    named_enums: bool = True
    ignores: tuple[str, ...] = ()  # the kinds of live edit that have no effect
    cannot_write: tuple[str, ...] = ()  # the formats that an extension fails to write

    @classmethod
    def load(cls, folder):
        return cls(**json.loads(Path(folder, "build.json").read_text()))

    def save(self):
        Path(self.folder, "build.json").write_text(json.dumps(asdict(self)))

    def refuses(self, kind):
        """Read afresh, so that a test can spoil a process that is running."""
        return kind in self.load(self.folder).cannot_write

    @property
    def journal(self):
        return Path(self.folder, "journal")

    def note(self, event):
        with self.journal.open("a") as journal:
            journal.write(f"{event}\n")
