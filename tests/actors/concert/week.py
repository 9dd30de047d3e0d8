"""A small concert, and what a librarian does to it."""

from castoff.actors.support import pdf
from tests.actors.concert.test_preparing import files_in, finished
from tests.support.notation import piece


def tune(title, note="e5"):
    flutes = f'"a 2" \\p c5:2 d5 | {note}:1 | c5+e5:1 | d5:1 | c5+g5:1 | "1." e5:1'
    return piece({"Flutes 1, 2": flutes, "Cello": "\\p c3:1 | g2 | c3 | g2 | c3 | c3"}, title=title)


class Concert:
    def __init__(self, agent, name="out"):
        self.agent, self.out = agent, agent.folder / name
        self.reply = None
        for title in ("Alpha", "Beta", "Gamma"):
            if not self.source(title).exists():
                self.revise(title, "e5")

    def source(self, title):
        return self.agent.folder / f"{title.lower()}.mscx"

    def revise(self, title, note):
        self.source(title).write_bytes(tune(title, note))

    async def prepare(self, *titles, **options):
        paths = {"paths": [str(self.source(title)) for title in titles]} if titles else {}
        arguments = {"directory": str(self.out), **paths, **options}
        self.reply = await finished(self.agent, "concert_prepare", **arguments)
        return self.reply

    def id_of(self, title):
        return next(row["score_id"] for row in self.reply["pieces"] if row["title"] == title)

    async def mend(self, title, tool, /, **arguments):
        return await self.agent.call(tool, score_id=self.id_of(title), **arguments)

    def needs(self, kind):
        return [need for need in self.reply["needs"] if need["kind"] == kind]

    def pages(self):
        """Each file to print or to edit, with its pages' pixels."""
        files = files_in(self.out).items()
        return {n: pdf.prints(data) for n, data in files if not n.startswith("Superseded/")}
