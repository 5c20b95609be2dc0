// `check` and `assertHolds`, which run the command and read its report.

const { AssertionError } = require("node:assert");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const { start } = require("./command.cjs");

/** @import * as Types from "../types/index.cjs" */

const BAD_INPUT = 2;
const INCONCLUSIVE = 3;

/** @type {Record<Exclude<keyof Types.Options, "cwd" | "signal">, string>} */
const FLAGS = {
  pins: "pin",
  examples: "example",
  slots: "slot",
  refusals: "refusal",
  sources: "source",
  input: "input",
  files: "files",
  judgedAs: "as",
  denies: "denies",
  corpora: "corpus",
  template: "template",
  seed: "seed",
  cases: "cases",
  time: "time",
  jobs: "jobs",
  failOn: "fail-on",
  baseline: "baseline",
  config: "config",
  out: "out",
};

/** @param {[string, unknown]} option */
function flagsOf([name, value]) {
  if (!Object.hasOwn(FLAGS, name)) {
    throw new TypeError(`there is no option "${name}"; the options are ${Object.keys(FLAGS).join(", ")}`);
  }
  const items =
    typeof value === "object" && !Array.isArray(value)
      ? Object.entries(value ?? {}).map(([key, item]) => `${key}=${JSON.stringify(item)}`)
      : [value ?? []].flat();
  return items.map((item) => `--${FLAGS[/** @type {keyof typeof FLAGS} */ (name)]}=${item}`);
}

/**
 * @param {Types.Report} report
 * @param {string} text
 * @returns {Types.Result}
 */
function resultOf(report, text) {
  return {
    passed: report.verdict === "pass",
    verdict: report.verdict,
    cases: report.targets.reduce((sum, target) => sum + target.cases, 0),
    findings: report.targets.flatMap((target) => target.findings),
    report,
    text,
  };
}

/** @type {typeof Types.check} */
async function check(spec, { cwd, signal, ...options } = {}) {
  if (typeof spec !== "string") throw new TypeError('name the target, as in "js:./safety.js:wrap"');
  const flags = Object.entries(options).flatMap(flagsOf);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "framebreak-"));
  try {
    const file = path.join(folder, "report.json");
    const words = ["check", `--json-file=${file}`, ...flags, "--", spec];
    const { child, ended } = start(words, { cwd, signal, env: { NO_COLOR: "1" } });
    child.stdin?.end();
    let [printed, errors] = ["", ""];
    child.stdout?.setEncoding("utf8").on("data", (chunk) => (printed += chunk));
    child.stderr?.setEncoding("utf8").on("data", (chunk) => (errors += chunk));
    const ending = await ended;
    if (ending === BAD_INPUT) throw new RangeError(errors.trim().replace(/^error: /, ""));
    if (fs.existsSync(file)) return resultOf(JSON.parse(fs.readFileSync(file, "utf8")), errors + printed);
    if (ending !== INCONCLUSIVE) throw new Error(`framebreak ended with ${ending} and no report\n${errors}`);
    return resultOf({ verdict: "inconclusive", summary: "Nothing was judged.", targets: [] }, errors);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** @type {typeof Types.assertHolds} */
async function assertHolds(spec, options) {
  const { passed, report, text } = await check(spec, options);
  if (!passed) throw new AssertionError({ message: `${report.summary}\n\n${text}` });
}

module.exports = { assertHolds, check };
