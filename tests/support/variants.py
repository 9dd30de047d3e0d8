"""A clean file, as other programs and people save it."""

import io
import zipfile

from castoff.engraving.score import archive


def _recoded(data, name, codec):
    text = data.decode().replace('encoding="UTF-8"', f'encoding="{name}"', 1)
    return text.encode(codec, "xmlcharrefreplace")


def with_doctype(data, doctype):
    declaration, body = data.split(b"\n", 1)
    return b"\n".join([declaration, doctype.encode(), body])


TEXT_VARIANTS = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "UTF-16": lambda data: _recoded(data, "UTF-16", "utf-16"),
    "UTF-16 big-endian": lambda data: b"\xfe\xff" + _recoded(data, "UTF-16", "utf-16-be"),
    "UTF-16 that still says UTF-8": lambda data: _recoded(data, "UTF-8", "utf-16"),
    "Latin-1": lambda data: _recoded(data, "ISO-8859-1", "latin-1"),
    "Windows-1252": lambda data: _recoded(data, "windows-1252", "cp1252"),
    "no declaration": lambda data: data.split(b"\n", 1)[1],
    "DOCTYPE": lambda data: with_doctype(data, '<!DOCTYPE score SYSTEM "partwise.dtd">'),
}


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def mxl(data, name="score.xml"):
    return zip_of(
        {"mimetype": b"musicxml", archive.CONTAINER: archive.container([name]), name: data}
    )


def _finder(files):
    again = {"My score/": b"", "My score/.DS_Store": b"\0"}
    for name in reversed(files):
        folder, slash, base = name.rpartition("/")
        again[f"My score/{name}"] = files[name]
        again[f"__MACOSX/My score/{folder}{slash}._{base}"] = b"\0\5\x16\7"
    return again


def _renamed(files):
    return {
        f"Étude 2.{name.rpartition('.')[2].upper()}"
        if "/" not in name and name.endswith((".mscx", ".xml"))
        else name: content
        for name, content in files.items()
    }


def _again(change):
    return lambda data: zip_of(change(archive.unzip(data)))


ZIP_VARIANTS = {
    "zipped by Finder": _again(_finder),
    "renamed inside": _again(_renamed),
    "backslashes": _again(lambda files: {n.replace("/", "\\"): c for n, c in files.items()}),
    "dot slash": _again(lambda files: {f"./{n}": c for n, c in files.items()}),
    "no container": _again(lambda files: {n: c for n, c in files.items() if "META" not in n}),
}
