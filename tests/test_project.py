"""What is shipped: the wheel, the tool table and its reference."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import castoff
from castoff.actors.frontend.tools import registry
from scripts import make_reference

ROOT = Path(__file__).parents[1]
SOURCES = ("kernel", "actors", "engraving", "plugin", "data")


def test_the_wheel_holds_every_source_and_data_file(tmp_path):
    copy = tmp_path / "source"
    for folder in ("castoff", *SOURCES):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    files = [file for folder in SOURCES for file in (copy / folder).rglob("*") if file.is_file()]
    wanted = {f"castoff/{file.relative_to(copy).as_posix()}" for file in files}
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, copy]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if name.startswith("castoff/")}
    assert shipped == wanted | {"castoff/__init__.py", "castoff/__main__.py", "castoff/py.typed"}


def test_the_tool_reference_is_up_to_date():
    assert make_reference.TARGET.read_text(encoding="utf-8") == make_reference.reference()


async def test_every_tool_is_described_in_a_form_that_clients_take(fake_agent):
    tools = (await fake_agent.client.list_tools()).tools
    assert [tool.name for tool in tools] == [tool.name for tool in registry.TOOLS]
    for tool in tools:
        hints = tool.annotations.model_dump()
        assert tool.title
        assert 20 < len(tool.description) < 1000
        assert all(hints[name] in (True, False) for name in hints if name.endswith("_hint"))
        assert tool.input_schema["additionalProperties"] is False
        schemas = json.dumps([tool.input_schema, tool.output_schema])
        assert "$ref" not in schemas
        assert "prefixItems" not in schemas
        if tool.name.startswith(("layout_", "element_")) and tool.name not in (
            "layout_copy",
            "layout_carry",
        ):
            assert "part" in tool.input_schema["properties"]


async def test_prompts_name_only_tools_that_exist_and_keep_a_path_as_text(fake_agent):
    client = fake_agent.client
    tools = {tool.name for tool in (await client.list_tools()).tools}
    texts = [client.instructions]
    for prompt in (await client.list_prompts()).prompts:
        arguments = {argument.name: "{a} b.mscz" for argument in prompt.arguments}
        texts.append((await client.get_prompt(prompt.name, arguments)).messages[0].content.text)
        assert '"{a} b.mscz"' in texts[-1]
    named = {word.strip(".,;:") for text in texts for word in text.split() if "_" in word}
    assert len(texts) >= 4
    assert named - tools == {"score_id", "own_lines"}


def test_a_tool_of_a_new_family_is_listed_last():
    newcomer = replace(registry.TOOLS[0], name="aaa_new")
    assert registry.in_order([newcomer, *registry.TOOLS]) == [*registry.TOOLS, newcomer]


def test_the_registry_entry_is_of_this_version():
    entry = json.loads((ROOT / "server.json").read_text(encoding="utf-8"))
    assert {entry["version"], entry["packages"][0]["version"]} == {castoff.__version__}
    assert len(entry["description"]) <= 100
