// Links the parts of a program that load on first use; see src/base/part.rs.
// The build puts this before the wasm-bindgen glue of both the page and the worker.
/* exported require */

const parts = {
  /** The program's main part, and the way to the modules of the others. @type {Program | undefined} */
  program: undefined,

  /** By file. Each is linked once, since that also sets its variables. @type {Map<string, Promise<unknown>>} */
  linked: new Map(),

  failure: "",
  lastFailure: () => parts.failure,

  /** Calls back into the program with whether the part is ready.
   * @param {string} part @param {number} callback @param {number} data */
  async load(part, callback, data) {
    // The program can ask as it starts, before its exports have been handed over.
    while (!this.program) await new Promise((resolve) => setTimeout(resolve));
    const { exports, modulesOf } = this.program;
    const link = (/** @type {CompiledFile} */ [file, module]) => {
      const instance = this.linked.get(file) ?? WebAssembly.instantiate(module, { __wasm_split: exports });
      this.linked.set(file, instance);
      return instance;
    };
    let isReady = true;
    try {
      await Promise.all((await modulesOf(part)).map(link));
    } catch (error) {
      isReady = false;
      this.failure = error instanceof Error ? error.message : String(error);
    }
    /** @type {WebAssembly.Table} */ (exports.__indirect_function_table).get(callback)(data, isReady);
  },
};

/** The glue calls this for the loaders, which the program imports as `__wasm_split_load_PART`. */
function require() {
  const loader = (/** @type {string} */ name) => parts.load.bind(parts, name.replace("__wasm_split_load_", ""));
  return new Proxy({}, { get: (_, name) => loader(String(name)) });
}
