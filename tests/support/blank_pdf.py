"""The least PDF that has a number of pages."""


def blank_pdf(pages):
    kids = " ".join(f"{n + 3} 0 R" for n in range(pages))
    objects = ["/Type/Catalog/Pages 2 0 R", f"/Type/Pages/Count {pages}/Kids[{kids}]"]
    objects += ["/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"] * pages
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for n, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{n} 0 obj<<{text}>>endobj\n"
    trailer = f"trailer<</Root 1 0 R/Size {len(objects) + 1}>>"
    return f"{body}{table}{trailer}\nstartxref\n{len(body)}\n%%EOF\n"
