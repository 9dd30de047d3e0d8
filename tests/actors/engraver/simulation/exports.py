"""Writes a laid-out score to the file, or files, that MuseScore would."""

from pathlib import Path

from tests.support.blank_pdf import blank_pdf
from tests.support.toy import writing


def files(style, pages, path, only_page=None):
    """Each file's content, by its path. The suffix of `path` says in which format."""
    path = Path(path)
    if path.suffix == ".mpos":
        return {path: writing.mpos(style, pages)}
    if path.suffix == ".pdf":
        return {path: blank_pdf(len(pages)).encode()}
    if only_page:
        return {path: writing.svg(style, pages[only_page - 1])}
    numbered = enumerate(pages, 1)
    return {path.with_stem(f"{path.stem}-{n}"): writing.svg(style, page) for n, page in numbered}
