import pytest

from castoff.actors.cubase.install import install, script
from castoff.engraving.errors import NotFound, StorageFailed


def product(documents, name="Cubase"):
    """Make a product's folder of scripts, and return the script's path in it."""
    local = documents / "Steinberg" / name / "MIDI Remote" / "Driver Scripts" / "Local"
    local.mkdir(parents=True)
    return local / "CubaseMCP" / "CubaseMCP" / "CubaseMCP_CubaseMCP.js"


def test_each_product_with_a_script_folder_gets_the_script_once(tmp_path):
    documents = tmp_path / "Dokumente [älter]"
    paths = [product(documents, "Cubase"), product(documents, "Nuendo")]
    (documents / "Steinberg" / "HALion").mkdir()
    assert list(install(documents)) == [f"Installed: {path}" for path in paths]
    assert list(install(documents)) == [f"Up to date: {path}" for path in paths]
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == dict.fromkeys(paths, script())


def test_every_differing_script_is_kept(tmp_path):
    path = product(tmp_path)
    path.parent.mkdir(parents=True)
    for text in (b"first", b"second", b"second"):
        path.write_bytes(text)
        list(install(tmp_path))
    assert {file.suffix: file.read_bytes() for file in path.parent.iterdir()} == {
        ".js": script(),
        ".bak": b"second",
        ".1": b"first",
    }


def test_without_cubase_nothing_is_made(tmp_path):
    with pytest.raises(NotFound, match="Start Cubase"):
        list(install(tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_a_script_that_cannot_be_backed_up_is_not_replaced(tmp_path):
    path = product(tmp_path)
    path.with_suffix(".js.bak").mkdir(parents=True)
    path.write_bytes(b"mine")
    with pytest.raises(StorageFailed):
        list(install(tmp_path))
    assert path.read_bytes() == b"mine"
