"""What `tools/list` tells a client, and how long it is."""

import msgspec

from tests.support.wire import Server

# A client puts the whole list into its model's context.
MOST_BYTES = 70_000


def listed(env):
    with Server(env) as server:
        return server.answer(server.request("tools/list", {}))["result"]["tools"]


def test_the_list_is_short_and_names_each_replys_fields(env):
    tools = listed(env)
    assert len(msgspec.json.encode(tools)) < MOST_BYTES
    fit = next(tool for tool in tools if tool["name"] == "layout_fit_pages")
    assert {"score_id", "pageCount", "fewestPages"} <= fit["outputSchema"]["properties"].keys()


def test_a_cubase_tool_that_overwrites_a_value_says_that_it_is_destructive(env):
    tools = listed(env | {"CUBASE_MCP_BRIDGE_MODE": "mock"})
    hints = {tool["name"]: tool["annotations"] for tool in tools}
    for name in ("cubase_set_track", "cubase_set_parameter", "cubase_set_transport"):
        assert (hints[name]["destructiveHint"], hints[name]["idempotentHint"]) == (True, True)
