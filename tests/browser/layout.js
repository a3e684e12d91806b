// Each piece of text that lies over another, or that its box cuts off without an ellipsis.
(() => {
  const faults = [];
  const pieces = [];
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    const text = node.data.trim();
    if (!text || !node.parentElement.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    for (let { left, top, right, bottom } of range.getClientRects()) {
      let isExcused = false;
      for (let box = node.parentElement; box; box = box.parentElement) {
        const style = getComputedStyle(box);
        const edge = box.getBoundingClientRect();
        // What scrolls can be reached, and an ellipsis says that there is more.
        isExcused ||= style.textOverflow === "ellipsis" || /auto|scroll/.test(style.overflowX) || box.matches(".window");
        if (style.overflowX !== "visible" || box === document.body) {
          if (!isExcused && (left < edge.left - 1 || right > edge.right + 1)) faults.push(`cut off: ${text}`);
          [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
        }
        if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
      }
      pieces.push({ node, text, left, top, right, bottom });
    }
  }
  pieces.forEach((one, at) => {
    for (const other of pieces.slice(at + 1)) {
      const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
      if (one.node !== other.node && width > 2 && height > 4) faults.push(`${one.text} lies over ${other.text}`);
    }
  });
  return faults;
})();
