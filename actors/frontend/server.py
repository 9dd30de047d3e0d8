"""The MCP session. The only module, with `stdio`, that knows the protocol."""

import base64
import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import trio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

import castoff
from castoff.actors.frontend import prompts
from castoff.actors.frontend.cutting import as_fields, as_text
from castoff.actors.frontend.schema import input_schema_of, schema_of_either
from castoff.actors.frontend.table import Pictured, Tool
from castoff.actors.jobs.ledger import Job
from castoff.engraving.errors import Refusal, as_refusal
from castoff.kernel import sole_exception

if TYPE_CHECKING:
    from castoff.actors.frontend.toolbox import Toolbox

log = logging.getLogger(__name__)

Context = ServerRequestContext[Any]
HEARTBEAT_SECONDS = 10


def _listing(tool: Tool) -> types.Tool:
    """Describe a tool as `tools/list` does."""
    read_only, destructive, idempotent, open_world = tool.effect.value
    others = [tool.other_reply, Job if tool.runs_as_job else None]
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema_of(tool.arguments),
        output_schema=None
        if tool.pictured
        else schema_of_either([tool.reply, *filter(None, others)]),
        annotations=types.ToolAnnotations(
            title=tool.title,
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent,
            open_world_hint=open_world,
        ),
    )


def _success(tool: Tool, fields: dict[str, Any], images: list[bytes]) -> types.CallToolResult:
    """Turn a tool's reply into MCP content."""
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=as_text(fields))]
    if not tool.pictured:
        return types.CallToolResult(content=content, structured_content=fields)
    # Clients drop the images of a reply that has structured content.
    content += [
        types.ImageContent(type="image", data=base64.b64encode(png).decode(), mime_type="image/png")
        for png in images
    ]
    return types.CallToolResult(content=content)


def _failure(error: BaseException) -> types.CallToolResult:
    if not isinstance(error, Refusal):
        log.error("A call failed", exc_info=error)
    refusal = as_refusal(error)
    text = as_text({"error": {"code": refusal.code, "message": refusal.text}})
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=True)


def build_server(get_toolbox: Callable[[], Awaitable["Toolbox"]]) -> Server[Any]:
    """Make the MCP server.

    The toolbox is asked for on first need, so that `initialize` does not wait for it.
    """

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listing(t) for t in (await get_toolbox()).tools])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        steps = itertools.count(1)

        async def progress(text: str) -> None:
            await context.session.report_progress(next(steps), None, text)

        async def heartbeat() -> None:
            while True:
                await trio.sleep(HEARTBEAT_SECONDS)
                await progress("Still working")

        try:
            toolbox = await get_toolbox()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(heartbeat)
                result = await toolbox.call(params.name, params.arguments or {}, progress)
                nursery.cancel_scope.cancel()
            tool = toolbox.find(params.name)
            shown = result if isinstance(result, Pictured) else Pictured(result, [])
            fields = await toolbox.reminders.shortened(tool.name, as_fields(shown.reply, tool.more))
            return _success(tool, fields, shown.images)
        except Exception as error:
            return _failure(sole_exception(error))

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=prompt.name,
                    title=prompt.title,
                    description=prompt.description,
                    arguments=[
                        types.PromptArgument(name=name, description=meaning, required=True)
                        for name, meaning in prompt.arguments.items()
                    ],
                )
                for prompt in prompts.PROMPTS
            ]
        )

    async def get_prompt(
        context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        try:
            text = prompts.fill(params.name, params.arguments or {})
        except Refusal as refusal:
            raise MCPError(types.INVALID_PARAMS, str(refusal)) from None
        content = types.TextContent(type="text", text=text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "castoff",
        version=castoff.__version__,
        instructions=prompts.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
