// The embedded engine's host. It runs in Deno, with no network and only its own folders.
// One JSON request a line on stdin, one JSON reply a line on stdout; bulk goes through files.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import process from "node:process";

// The library takes `fetch` as a sign that it is in a browser, and assigns to `navigator`.
delete globalThis.fetch;
Object.defineProperty(globalThis, "navigator", { value: {}, writable: true, configurable: true });
console.log = console.info = console.error;

const Engraver = createRequire(import.meta.url)(Deno.args[0]);
await Engraver.ready;
await Engraver.setLogLevel(0);

let score = null;

// `destroy` frees its pointer twice, which makes the next load trap. The second time it reads
// the pointer it gets null, and freeing that is harmless.
function unload() {
  if (score === null) return;
  const pointers = [score.scoreptr];
  Object.defineProperty(score, "scoreptr", { get: () => pointers.pop() ?? 0 });
  score.destroy();
  score = null;
}

const commands = {
  font: ({ file }) => Engraver.addFont(Deno.readFileSync(file)),
  async load({ format, file }) {
    unload();
    score = await Engraver.load(format, Deno.readFileSync(file));
  },
  measure: async () => ({
    pages: await score.npages(),
    boxes: (await score.measurePositions()).elements,
  }),
  mscz: async ({ file }) => Deno.writeFileSync(file, await score.saveMsc("mscz")),
  pdf: async ({ file }) => Deno.writeFileSync(file, await score.savePdf()),
  svg: async ({ file, page }) => Deno.writeTextFileSync(file, await score.saveSvg(page - 1, true)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = { result: (await commands[request.command](request)) ?? null };
  } catch (error) {
    reply = { error: String(error?.message ?? error), refused: error?.name === "WasmError" };
  }
  process.stdout.write(JSON.stringify(reply) + "\n");
}
