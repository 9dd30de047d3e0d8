// Fits a score through the TypeScript SDK's client, which checks each reply against its schema.
// Usage: node client.js SCORE OUTPUT COMMAND... | node client.js SCORE OUTPUT --bundle FOLDER
import { readFileSync } from "node:fs";
import { sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [score, output, command, ...args] = process.argv.slice(2);

function fromBundle(extensionPath) {
  const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8"));
  const options = { manifest, extensionPath, systemDirs: {}, userConfig: {}, pathSeparator: sep };
  return getMcpConfigForManifest(options);
}

const server = command === "--bundle" ? await fromBundle(args[0]) : { command, args };
const client = new Client({ name: "test", version: "1" });
const patient = { timeout: 600_000 };
const env = { ...process.env, ...server.env };
await client.connect(new StdioClientTransport({ ...server, env }), patient);
const { tools } = await client.listTools(undefined, patient);

const call = (name, given) => client.callTool({ name, arguments: given }, undefined, patient);
const { score_id } = (await call("score_open", { path: score })).structuredContent;
const replies = {
  tools: tools.map((tool) => tool.name),
  // As the clients that erase types send them.
  broken: await call("layout_set_break", { score_id, measures: "[2]", kind: "page", part: null }),
  fitted: await call("layout_fit_pages", { score_id, pages: "1", expected_version: "1" }),
  refused: await call("score_undo", { score_id, steps: "two" }),
  style: await call("style_get", { score_id, keys: ["dynamicsPlacement"] }),
  picture: await call("score_render", { score_id, dpi: 40 }),
  job: await call("layout_check", { score_id, background: "true" }),
  saved: await call("score_save", { score_id, path: output }),
};
await client.close();
console.log(JSON.stringify(replies));
