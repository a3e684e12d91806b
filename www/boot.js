// Starts the page, and its workers on request. The build puts this after the page's wasm-bindgen glue.
// See globals.d.ts.
/* global ndpeek, parts, wasm_bindgen */

/** `get`, done once for each name. What has failed is tried again.
 * @template T @param {(name: string) => Promise<T>} get @returns {(name: string) => Promise<T>} */
function remembered(get) {
  /** @type {Map<string, Promise<T>>} */
  const known = new Map();
  return (name) => {
    const promise = known.get(name) ?? get(name);
    known.set(name, promise);
    promise.catch(() => known.delete(name));
    return promise;
  };
}

globalThis.ndpeek = {
  async load(name) {
    const lost = () => Promise.reject(new Error("check the connection and try again"));
    const response = await fetch(name).catch(lost);
    // A part's name changes with each version of the site.
    if (!response.ok) throw new Error(`the host answered ${response.status} for ${name}; try again, or reload the page`);
    return response.arrayBuffer().catch(lost);
  },

  scriptUrl: (name) => name,

  module: remembered((name) => ndpeek.load(name).then(WebAssembly.compile)),

  text: remembered(async (name) => new TextDecoder().decode(await ndpeek.load(name))),

  async modulesOf(part) {
    const rows = (await this.text("parts.tsv")).split("\n").map((line) => line.split("\t"));
    const files = rows.filter((row) => row.includes(part, 1)).map(([file]) => file);
    return Promise.all(files.map(async (file) => [file, await this.module(file)]));
  },

  prefetch(part) {
    // A failure is told when the part is really needed.
    this.modulesOf(`worker/${part}`).catch(() => {});
  },

  startWorker() {
    const worker = new Worker(this.scriptUrl("worker.js"));
    this.module("worker.wasm").then(
      (module) => worker.postMessage(module),
      () => worker.dispatchEvent(new Event("error")),
    );
    worker.addEventListener("message", (event) => {
      const { part } = event.data;
      if (!part) return;
      event.stopImmediatePropagation();
      this.modulesOf(`worker/${part}`).then(
        (modules) => worker.postMessage({ part, modules }),
        (error) => worker.postMessage({ part, failure: error.message }),
      );
    });
    return worker;
  },

  files: [],

  fromBase64(text) {
    const letters = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Uint8Array(letters.length);
    for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
    return new Blob([bytes]);
  },

  ...globalThis.standaloneSite,
};

// A link needs a worker at once, so its download does not wait for the page's.
if (location.hash) ndpeek.module("worker.wasm");
// The list belongs to this version of the site, and so is read now, before the site can change.
ndpeek.text("parts.tsv").catch(() => {});

const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

Promise.all([ndpeek.module("page.wasm"), parsed])
  .then(([module]) => wasm_bindgen({ module_or_path: module }))
  .then((exports) => (parts.program = { exports, modulesOf: (part) => ndpeek.modulesOf(`page/${part}`) }))
  .catch(async (error) => {
    // Until then there is no body to write in.
    await parsed;
    const needsServer = location.protocol === "file:" && !globalThis.standaloneSite;
    const alert = Object.assign(document.createElement("p"), { className: "alert", role: "alert" });
    alert.textContent = needsServer
      ? "ndpeek cannot start from a folder on disk: it needs a web server. Run “python3 -m http.server” in this " +
        "folder, and open the address that it prints. For one page that opens by double-click, use " +
        "“ndpeek share FILE --output NAME.html”."
      : `ndpeek could not start (${error}). It needs a browser with WebAssembly SIMD, and all of its own files.`;
    document.body.replaceChildren(alert);
  });
