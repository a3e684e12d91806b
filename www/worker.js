// Starts a worker once the page has posted its module. The build puts this after the worker's wasm-bindgen glue.
/* global parts, wasm_bindgen */

/** @type {MessageEvent[]} */
const early = [];

/** The page downloads and compiles a part once for all workers. @type {Program["modulesOf"]} */
function modulesOf(part) {
  return new Promise((resolve, reject) => {
    self.addEventListener("message", function take(event) {
      const { data } = /** @type {MessageEvent} */ (event);
      if (data.part !== part) return;
      self.removeEventListener("message", take);
      if (data.modules) resolve(data.modules);
      else reject(new Error(data.failure));
    });
    self.postMessage({ part });
  });
}

self.onmessage = async (event) => {
  if (!(event.data instanceof WebAssembly.Module)) {
    early.push(event);
    return;
  }
  parts.program = { exports: await wasm_bindgen({ module_or_path: event.data }), modulesOf };
  // The engine has its own handler in place by now.
  for (const message of early.splice(0)) self.onmessage?.(message);
};

// The page takes a string as this worker's last words. A trap, as when memory runs out, ends up here.
self.addEventListener("error", (event) => {
  event.preventDefault();
  self.postMessage(event.message);
});
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  self.postMessage(String(event.reason));
});
