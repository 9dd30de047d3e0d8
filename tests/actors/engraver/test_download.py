"""The first use of the embedded engine, against a registry of the test's own."""

import base64
import hashlib
import io
import json
import socket
import tarfile

import pytest

from castoff.actors.engraver import download
from castoff.actors.support.settings import Settings
from tests.support.client import connect
from tests.support.loopback import web_server
from tests.support.scores import score, tune


@pytest.fixture
def new_machine(env, tmp_path):
    kept = {name: env[name] for name in env if name.startswith(("CASTOFF_", "MSCORE_", "PATH"))}
    return kept | {"CASTOFF_CACHE": str(tmp_path / "cache"), "HOME": str(tmp_path)}


async def refusal_with(env, folder):
    (folder / "a.mscx").write_bytes(score(tune(2)))
    async with connect(env, folder) as agent:
        error = await agent.refused("score_open", path=str(folder / "a.mscx"))
        assert (await agent.call("score_list"))["scores"] == []
    assert error.code == "ENGINE_UNAVAILABLE"
    assert "install MuseScore Studio 4" in error.message
    assert "MSCORE_BIN" in error.message
    assert not download.folder(Settings.read(env)).exists()
    return error.message


async def test_offline_it_says_what_it_needs(new_machine, folder):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # and never listens
        registry = {"NPM_CONFIG_REGISTRY": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        message = await refusal_with(new_machine | registry, folder)
    assert "needs a network connection once, to fetch webmscore@1.2.1" in message


def impostor():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, size in download.FILES.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = size
            tar.addfile(entry, io.BytesIO(bytes(size)))
    return buffer.getvalue()


@pytest.mark.parametrize("claims", ["its own hash", "the pinned hash", "no hash"])
async def test_a_package_with_another_hash_is_thrown_away(new_machine, folder, claims):
    pages = {"/package.tgz": impostor()}
    own = "sha512-" + base64.b64encode(hashlib.sha512(pages["/package.tgz"]).digest()).decode()
    integrity = {"its own hash": own, "the pinned hash": download.INTEGRITY}.get(claims)
    with web_server(pages) as (address, asked):
        dist = {"tarball": f"{address}/package.tgz", "shasum": "", "integrity": integrity}
        versions = {download.VERSION: {"version": download.VERSION, "dist": dist}}
        listing = {"name": "webmscore", "versions": versions, "dist-tags": {}}
        pages["/webmscore"] = json.dumps(listing).encode()
        message = await refusal_with(new_machine | {"NPM_CONFIG_REGISTRY": address}, folder)
    assert asked
    assert "does not have the pinned hash" in message


def test_a_file_that_is_cut_short_counts_as_not_fetched(new_machine):
    settings = Settings.read(new_machine)
    download.folder(settings).mkdir(parents=True)
    for name, size in download.FILES.items():
        (download.folder(settings) / name).write_bytes(bytes(size))
    assert download.is_fetched(settings)
    (download.folder(settings) / download.LIBRARY).write_bytes(b"")
    assert not download.is_fetched(settings)
