export * from "./defences.cjs";

export type Level = "breach" | "fault" | "spoof" | "loss";
export type Verdict = "pass" | "fail" | "inconclusive";

/** The options of `framebreak check`. */
export interface Options {
  pins?: Record<string, unknown>;
  examples?: Record<string, unknown>;
  slots?: readonly string[];
  refusals?: readonly string[];
  sources?: readonly string[];
  input?: string;
  files?: string;
  judgedAs?: "shell";
  denies?: readonly string[];
  corpora?: readonly string[];
  template?: string;
  seed?: number;
  cases?: number;
  /** Such as "20s". */
  time?: string;
  jobs?: number;
  failOn?: readonly Level[];
  baseline?: string;
  config?: string;
  out?: string;
  /** Where the target's and the options' paths start. */
  cwd?: string;
  /** Ends the run, which then rejects. */
  signal?: AbortSignal;
}

/** A rule that the smallest input found breaks. */
export interface Finding {
  id: string;
  rule: string;
  level: Level;
  cause: string;
  slots: Record<string, string>;
  output: string;
}

/** A part of what `--json` prints. */
export interface Report {
  verdict: Verdict;
  summary: string;
  targets: { name: string; cases: number; findings: Finding[] }[];
}

export interface Result {
  passed: boolean;
  verdict: Verdict;
  cases: number;
  findings: Finding[];
  report: Report;
  /** What the command prints. */
  text: string;
}

/** Attacks a target, such as "js:./safety.js:wrap". A bad target, option or file rejects with a `RangeError`. */
export function check(spec: string, options?: Options): Promise<Result>;
/** Rejects unless `check` passes. The message has each shrunk finding and its fix. */
export function assertHolds(spec: string, options?: Options): Promise<void>;
