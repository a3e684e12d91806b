// Lets a page that was shared as one file find the viewer and the data inside itself. It runs before boot.js.
// See src/export/share/page.rs.
/* global ndpeek */

globalThis.standaloneSite = (() => {
  /** @type {Map<string, Blob>} */
  const site = new Map();
  /** @type {File[]} */
  const files = [];

  /** @param {Element} block */
  function take(block) {
    block.remove();
    return ndpeek.fromBase64(block.textContent);
  }

  const unpacked = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)).then(() => {
    for (const block of document.querySelectorAll("[data-site]")) {
      site.set(decodeURIComponent(block.getAttribute("data-site") ?? ""), take(block));
    }
    /** @type {Map<string, Blob[]>} */
    const parts = new Map();
    for (const block of document.querySelectorAll("[data-file]")) {
      const name = decodeURIComponent(block.getAttribute("data-file") ?? "");
      parts.set(name, [...(parts.get(name) ?? []), take(block)]);
    }
    for (const [name, blobs] of parts) files.push(new File(blobs, name));
  });

  /** @param {string} name */
  function carried(name) {
    const blob = site.get(name);
    if (!blob && name.startsWith("parts/")) {
      throw new Error("a shared page carries only the readers for its own data; open this in ndpeek itself");
    }
    if (!blob) throw new Error(`this page is cut short, and lacks ${name}`);
    return blob;
  }

  return {
    files,

    /** @param {string} name */
    async load(name) {
      await unpacked;
      const stream = carried(name).stream();
      return new Response(name.endsWith(".wasm") ? stream.pipeThrough(new DecompressionStream("gzip")) : stream).arrayBuffer();
    },

    /** @param {string} name */
    scriptUrl: (name) => URL.createObjectURL(new Blob([carried(name)], { type: "text/javascript" })),
  };
})();
