"""What any confirmed casting-off must keep to."""

from castoff.engraving.layout import Layout


def holds(layout: Layout, most_pages: int | None, off_paper: int = 0) -> bool:
    """Whether a layout keeps to its pages, with staves off the paper on at most so many."""
    within = most_pages is None or layout.page_count <= most_pages
    return within and len(layout.pages_off_paper) <= off_paper
