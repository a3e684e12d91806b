// The globals that the scripts here share with each other, with wasm-bindgen's glue and with src/web.

declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<{ __wasm_call_ctors(): void }>;

/** Where the page finds the viewer's own files. */
interface Site {
  /** The files that came inside the page. */
  files: File[];
  load(name: string): Promise<ArrayBuffer>;
  scriptUrl(name: string): string;
}

interface Viewer extends Site {
  /** Each is compiled once, however many workers run it. */
  modules: Map<string, Promise<WebAssembly.Module>>;
  module(name: string): Promise<WebAssembly.Module>;
  startWorker(name: string): Worker;
  /** Takes the URL-safe alphabet too. */
  fromBase64(text: string): Blob;
}

declare var ndpeek: Viewer;
/** Set by a page that was shared as one file. */
declare var standaloneSite: Site | undefined;
