"""What a PDF says about itself to a viewer and a printer."""

import io

import pypdf

from castoff.actors.support import pdf


def test_it_has_one_title_and_asks_for_full_size_on_both_sides():
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.xmp_metadata = b"<x:xmpmeta xmlns:x='adobe:ns:meta/'>The score's title</x:xmpmeta>"
    writer.write(drawn := io.BytesIO())
    read = pypdf.PdfReader(io.BytesIO(pdf.labelled(drawn.getvalue(), {"Title": "Horn 1"}, [])))
    assert (read.metadata.title, "/Metadata" in read.root_object) == ("Horn 1", False)
    assert read.viewer_preferences == {"/PrintScaling": "/None", "/Duplex": "/DuplexFlipLongEdge"}
