"""The least PDF that has a number of pages."""


def blank_pdf(pages):
    kids = " ".join(f"{n + 3} 0 R" for n in range(pages))
    objects = ["/Type/Catalog/Pages 2 0 R", f"/Type/Pages/Count {pages}/Kids[{kids}]"]
    objects += ["/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"] * pages
    body = "".join(f"{n} 0 obj<<{text}>>endobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n"
