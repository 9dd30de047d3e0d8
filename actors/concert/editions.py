"""Works out what to print again, for each earlier state of a directory that may be in use."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from castoff.actors.concert.folders import Contents
from castoff.actors.concert.record import Edition, Record
from castoff.engraving.concert.report import Since

# Beside the first, which is the likeliest to have been printed whole.
_LATEST_KEPT = 5


def now() -> str:
    """Give the local time, as a report prints it."""
    return datetime.now().astimezone().strftime("%Y-%m-%d %H:%M")


def editions_after(last: Record, contents: Contents) -> list[Edition]:
    """Add the state that a run replaces to the earlier ones, if it has changed any page."""
    changed = {each.file: each.measures for each in contents.reprints(last.printed)}
    if not changed:
        return last.editions
    editions = [*last.editions, Edition(last.when, last.printed)]
    measures = {contents.outputs[name].file.identity: own for name, own in changed.items() if own}

    def with_these(edition: Edition) -> Edition:
        both = {k: sorted({*own, *edition.measures.get(k, ())}) for k, own in measures.items()}
        return msgspec.structs.replace(edition, measures=edition.measures | both)

    return [with_these(each) for each in (editions[0], *editions[1:][-_LATEST_KEPT:])]


def since_each(editions: Sequence[Edition], contents: Contents) -> list[Since]:
    """List the pages that differ from each earlier state, the latest first."""

    def since(edition: Edition) -> Since:
        pages = (
            msgspec.structs.replace(
                each, measures=edition.measures.get(contents.outputs[each.file].file.identity, [])
            )
            for each in contents.reprints(edition.printed)
        )
        return Since(edition.when, list(pages))

    return [since(each) for each in reversed(editions)]
