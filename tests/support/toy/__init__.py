"""A toy engraver: just enough of MuseScore's behaviour for a planner to have real work to do.

    reading   an .mscz becomes a `Piece`
    lines     its measures are spaced, and filled into systems
    ink       each system gets its notes, and its marks are placed
    pages     the systems are stacked, and spread down the page
    writing   the result goes out as .mpos or SVG

It imports nothing of castoff, so it sees only what castoff wrote into the file. Lengths are in sp.
Letters and note heads are boxes, rests and signatures are dots, and it knows no tuplets or beams.
"""
