"""Input schemas as clients need them, and arguments as they send them."""

import json
from dataclasses import replace
from typing import Literal

import pytest

from castoff.actors.frontend.arguments import checked
from castoff.actors.frontend.schema import input_schema_of
from castoff.actors.frontend.table import Arguments
from castoff.actors.frontend.tools import cubase
from castoff.actors.frontend.tools.registry import TOOLS
from castoff.engraving.errors import InvalidArgument

NAMED = {tool.name: tool for tool in [*TOOLS, *cubase.tools(None)]}


def assert_plain(schema):
    assert isinstance(schema["type"], str)
    assert schema.get("default", "none") is not None
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for each in filter(None, [*inner, *schema.get("properties", {}).values()]):
        assert_plain(each)


@pytest.mark.parametrize("name", NAMED)
def test_every_argument_has_one_type(name):
    schema = input_schema_of(NAMED[name].arguments)
    assert "anyOf" not in json.dumps(schema)
    assert_plain(schema)


def taken(tool, **sent):
    return checked(NAMED[tool], {"score_id": "12345678", **sent})


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        (
            "score_undo",
            {"steps": "2", "expected_version": 3.0},
            {"steps": 2, "expected_version": 3},
        ),
        ("score_undo", {"steps": None, "part": None, "expected_version": "null"}, {}),
        ("score_render", {"pages": "[1, 2.0]", "mark": "true"}, {"pages": [1, 2], "mark": True}),
        ("score_render", {"pages": ["1"], "dpi": "72.0"}, {"pages": [1], "dpi": 72}),
        ("element_offset", {"dy": "-1.5", "autoplace": "false"}, {"dy": -1.5, "autoplace": False}),
        ("layout_check", {"parts": ["all"]}, {"parts": "all"}),
        ("layout_check", {"parts": '["all"]'}, {"parts": "all"}),
        ("layout_check", {"parts": '["Horn", 2]', "part": 2.0}, {"parts": ["Horn", 2], "part": 2}),
        ("style_set", {"values": '{"spatium": 1.6}'}, {"values": {"spatium": 1.6}}),
        ("cubase_locate", {"bar": "9", "mark": None}, {"bar": 9}),
    ],
)
def test_a_value_is_taken_as_it_was_meant(tool, sent, meant):
    assert repr(taken(tool, **sent)) == repr(NAMED[tool].arguments(score_id="12345678", **meant))


def test_text_stays_text():
    values = {"oddFooterC": "12", "evenFooterC": "null", "oddFooterL": "[1]"}
    args = taken("style_set", part="2", values=values)
    assert (args.score_id, args.part, args.values) == ("12345678", "2", values)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"dpi": "72.5"}, "Expected `int`, got `str` for `dpi`"),
        ({"dpi": 72.5}, "Expected `int`, got `float` for `dpi`"),
        ({"dpi": "true"}, "Expected `int`, got `str`"),
        ({"dpi": "1e999"}, "Expected `int`, got `str`"),
        ({"dpi": "201"}, "<= 200"),
        ({"mark": 1}, "Expected `bool`, got `int`"),
        ({"pages": "[1,"}, "got `str` for `pages`"),
        ({"pages": "[" * 99999}, "got `str` for `pages`"),
        ({"pages": [None]}, "got `null`"),
        ({"score_id": None}, "Expected `str`, got `null`"),
        ({"pge": None}, "Unknown argument `pge`"),
    ],
)
def test_a_wrong_value_is_refused_as_it_was_sent(sent, cause):
    with pytest.raises(InvalidArgument, match=cause):
        taken("score_render", **sent)


def test_objects_in_a_list_and_a_word_for_a_default():
    class Item(Arguments, frozen=True):
        first: int
        label: str | None = None

    class Takes(Arguments, frozen=True):
        items: list[Item] | Literal["all"] = "all"

    schema = input_schema_of(Takes)
    assert_plain(schema)
    assert schema["properties"]["items"]["default"] == ["all"]
    sent = {"items": '[{"first": "3", "label": null}]'}
    assert checked(replace(TOOLS[0], arguments=Takes), sent) == Takes([Item(3)])
