"""The server and its Claude Desktop bundle, through the TypeScript SDK's client."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from castoff.actors.frontend.tools.registry import TOOLS
from scripts import make_bundle
from tests.support import wire
from tests.support.scores import score, tune

HERE = Path(__file__).parent
pytestmark = [
    pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js and npm"),
    pytest.mark.xdist_group("node"),
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def node(pytestconfig):
    """A folder with the client and its packages, which are fetched only once."""
    folder = pytestconfig.cache.mkdir("node")
    for name in ("package.json", "client.js"):
        shutil.copy(HERE / name, folder)
    quietly = ("--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts")
    run(shutil.which("npm"), "install", *quietly, cwd=folder)
    return folder


def fit_through(node, env, folder, *server):
    (folder / "Étude.mscx").write_bytes(score(tune(4)))
    files = (folder / "Étude.mscx", folder / "Étude.pdf")
    replies = json.loads(run("node", node / "client.js", *files, *server, env=env))
    assert replies["tools"] == [tool.name for tool in TOOLS]
    assert replies["broken"]["structuredContent"]["pageCount"] == 2
    assert replies["fitted"]["structuredContent"]["pageCount"] == 1
    assert replies["refused"]["isError"]
    assert replies["style"]["structuredContent"]["names"] == {"dynamicsPlacement": "below"}
    assert replies["picture"]["content"][1]["mimeType"] == "image/png"
    assert replies["job"]["structuredContent"]["tool"] == "layout_check"
    assert files[1].read_bytes().startswith(b"%PDF")


def test_a_fit_with_arguments_sent_as_text(node, env, fake, folder):
    fit_through(node, env | fake.env, folder, *wire.COMMAND)


@pytest.fixture
def unpacked(node, tmp_path):
    """The bundle, unpacked and validated by its format's own tool."""
    mcpb = ("node", node / "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js")
    run(*mcpb, "unpack", make_bundle.write(tmp_path), tmp_path / "bundle")
    run(*mcpb, "validate", tmp_path / "bundle/manifest.json")
    return tmp_path / "bundle"


def test_the_bundle_is_valid_and_whole(unpacked, env):
    listing = "import castoff.kernel.errors as errors; print(errors.__file__)"
    assert (unpacked / "castoff/data/style-keys.tsv").is_file()
    found = run(wire.COMMAND[0], "-c", listing, cwd=unpacked, env=env)
    assert Path(found.strip()).is_relative_to(unpacked)
    assert "castoff" in run(wire.COMMAND[0], unpacked / "server.py", "--version", env=env)


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, with which a client starts a bundle")
def test_the_bundle_starts_as_a_client_starts_it(node, unpacked, env, folder):
    fit_through(node, env, folder, "--bundle", unpacked)
