"""Writes laid-out pages in MuseScore 4.7's export formats."""

from tests.support.toy.reading import MM_PER_INCH

UNITS_PER_INCH = 1200
STROKE = 0.12


def _units_per_space(style):
    return style.number("spatium") / MM_PER_INCH * UNITS_PER_INCH


def mpos(style, pages):
    scale = _units_per_space(style)
    element = '<element x="{:.3f}" y="{:.3f}" sx="{:.3f}" sy="{:.3f}" page="{}"/>'.format
    rows = [
        element(*(scale * n for n in (page.left + box.x, row.y, box.width, row.height)), number)
        for number, page in enumerate(pages)
        for row in page.systems
        for box in row.content.boxes
    ]
    return f"<score><elements>{''.join(rows)}</elements></score>".encode()


def _element(ink, scale):
    points = [f"{x * scale:.2f},{y * scale:.2f}" for x, y in ink.points]
    if ink.filled:
        outline = " L".join([*points, points[0]])
        return f'<path class="{ink.name}" fill="{ink.colour}" d="M{outline}"/>'
    pen = f'fill="none" stroke="{ink.colour}" stroke-width="{STROKE * scale:.2f}"'
    return f'<polyline class="{ink.name}" {pen} points="{" ".join(points)}"/>'


def svg_of(inks, width, height, scale=1.0):
    """A page of this size in sp, with each ink where it stands."""
    size = f"{width * scale:.2f} {height * scale:.2f}"
    body = "\n".join(_element(ink, scale) for ink in inks)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}">{body}</svg>'.encode()


def svg(style, page):
    inks = (
        ink.moved(page.left, row.y + top)
        for row in page.rows
        for top, staff in zip(row.tops, row.staves, strict=True)
        for ink in staff
    )
    size = style.spaces("pageWidth"), style.spaces("pageHeight")
    return svg_of(inks, *size, _units_per_space(style))
