// Starts the page, and its workers on request. The build puts this after the page's wasm-bindgen glue.
// See globals.d.ts.
/* global ndpeek, wasm_bindgen */

globalThis.ndpeek = {
  async load(name) {
    const response = await fetch(name);
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    return response.arrayBuffer();
  },

  scriptUrl: (name) => name,

  modules: new Map(),

  module(name) {
    const module = this.modules.get(name) ?? this.load(`${name}.wasm`).then(WebAssembly.compile);
    this.modules.set(name, module);
    module.catch(() => this.modules.delete(name));
    return module;
  },

  startWorker(name) {
    const worker = new Worker(this.scriptUrl(`${name}.js`));
    this.module(name).then(
      (module) => worker.postMessage(module),
      () => worker.dispatchEvent(new Event("error")),
    );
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
if (location.hash) ndpeek.module("worker-light");

const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

Promise.all([ndpeek.module("page"), parsed])
  .then(([module]) => wasm_bindgen({ module_or_path: module }))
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
