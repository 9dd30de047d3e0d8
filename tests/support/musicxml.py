"""A tiny MusicXML score."""

from xml.sax.saxutils import escape


def musicxml(title="Étude", measures=4, lyric="la", *, timewise=False):
    opening = (
        "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time>"
        "<clef><sign>G</sign><line>2</line></clef></attributes>"
    )
    note = (
        "<note><pitch><step>G</step><octave>4</octave></pitch><duration>2</duration>"
        f"<type>half</type><lyric><text>{escape(lyric)}</text></lyric></note>"
    )
    bars = {n: (opening if n == 1 else "") + note * 2 for n in range(1, measures + 1)}
    if timewise:
        root = "score-timewise"
        body = "".join(
            f'<measure number="{n}"><part id="P1">{music}</part></measure>\n'
            for n, music in bars.items()
        )
    else:
        root = "score-partwise"
        body = "".join(f'<measure number="{n}">{music}</measure>\n' for n, music in bars.items())
        body = f'<part id="P1">{body}</part>'
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} version="3.1">\n'
        f"<work><work-title>{escape(title)}</work-title></work>\n"
        '<part-list><score-part id="P1"><part-name>Voice</part-name></score-part></part-list>\n'
        f"{body}</{root}>\n"
    ).encode()


METRONOME = "<metronome><beat-unit>quarter</beat-unit><per-minute>77</per-minute></metronome>"


def direction(content, after=""):
    return f"<direction><direction-type>{content}</direction-type>{after}</direction>"


def directed(*directions):
    """The score, with these at the start of its second measure."""
    start = b'<measure number="2">'
    return musicxml().replace(start, start + "".join(directions).encode())
