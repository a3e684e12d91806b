// CommonJS, since only `require` finds the packages that scripts/setup names in NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { sourceType: "script" }, rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["www/worker.js"], languageOptions: { globals: globals.browser } },
  { files: ["www/worker.js"], languageOptions: { globals: globals.worker } },
];
