// CommonJS, because only `require` finds the tools through NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    // Control characters are the subject here.
    rules: { eqeqeq: "error", "prefer-const": "error", "no-control-regex": "off" },
  },
  // This test hands functions to a browser.
  { files: ["tests/reports/**"], languageOptions: { globals: globals.browser } },
];
