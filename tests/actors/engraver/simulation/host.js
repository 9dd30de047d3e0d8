// Runs an extension whose globals are objects of another process. Knows nothing of MuseScore.
//
// One JSON message a line on stdin and stdout. Every use of a global is a question that blocks
// until it is answered, as a call into MuseScore does. See host.py for the other end.

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const buffer = new Uint8Array(1 << 16);
const references = new WeakMap();

function send(message) {
  let bytes = encoder.encode(JSON.stringify(message) + "\n");
  while (bytes.length) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
}

function receive() {
  let line = "";
  while (!line.endsWith("\n")) {
    const count = Deno.stdin.readSync(buffer);
    if (count === null) Deno.exit();
    line += decoder.decode(buffer.subarray(0, count));
  }
  return JSON.parse(line);
}

function ask(action, target, ...values) {
  const pack = (value) => references.has(value) ? { object: references.get(value) } : { value };
  send({ action, target, values: values.map(pack) });
  const answer = receive();
  if ("error" in answer) throw new Error(answer.error);
  return unpack(answer);
}

function unpack(packed) {
  // Qt's lists have a length and indices, but are no arrays.
  if ("list" in packed) return { ...packed.list.map(unpack), length: packed.list.length };
  if ("module" in packed) {
    const exports = {};
    new Function("exports", packed.module)(exports);
    return exports;
  }
  if (!("object" in packed)) return packed.value;
  const proxy = new Proxy(() => {}, {
    get: (_, name) => typeof name === "string" ? ask("get", packed.object, name) : undefined,
    set: (_, name, value) => (ask("set", packed.object, name, value), true),
    apply: (_, __, values) => ask("call", packed.object, ...values),
  });
  references.set(proxy, packed.object);
  return proxy;
}

while (true) {
  const { source, globals } = receive();
  const script = new Function(...Object.keys(globals), `${source}\nmain();`);
  script(...Object.values(globals).map(unpack));
  send({ action: "return" });
}
