// The globals that the scripts here share with each other, with wasm-bindgen's glue and with src/web.

declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<WebAssembly.Exports>;

type CompiledFile = [path: string, module: WebAssembly.Module];

/** The page or a worker, as `parts.js` sees it. */
interface Program {
  exports: WebAssembly.Exports;
  modulesOf: (part: string) => Promise<CompiledFile[]>;
}

/** Where the page finds the viewer's own files. */
interface Site {
  /** The files that came inside the page. */
  files: File[];
  load(name: string): Promise<ArrayBuffer>;
  scriptUrl(name: string): string;
}

interface Viewer extends Site {
  /** Each is compiled once, however many workers run it. */
  module(name: string): Promise<WebAssembly.Module>;
  text(name: string): Promise<string>;
  /** All that `PROGRAM/PART` needs. Code that several parts share is in files of its own. */
  modulesOf(part: string): Promise<CompiledFile[]>;
  prefetch(part: string): void;
  startWorker(): Worker;
  /** Takes the URL-safe alphabet too. */
  fromBase64(text: string): Blob;
}

declare var ndpeek: Viewer;
/** Set by a page that was shared as one file. */
declare var standaloneSite: Site | undefined;
