# shellcheck shell=bash
# The settings that the nightly steps share. docs/ci.md describes them.
# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

: "${OUT:=target/nightly}" "${SEED:=$(date -u +%Y%m%d)}"
: "${CASES:=5000000}" "${PROPTEST_CASES:=100000}" "${FUZZ_SECONDS:=300}"
export SEED PROPTEST_CASES

# As `cargo test`, but a filter that matches no test is no pass.
run_tests() {
  local log
  log=$OUT/$(basename "$0").log
  mkdir -p "$OUT"
  cargo test --locked --profile "$CARGO_PROFILE" "$@" | tee "$log"
  grep -q '^test result: ok\. [1-9]' "$log" || fail "no test ran"
}

# Sets FRAMEBREAK, for a script that starts the command many times.
need_binary() {
  if [[ -z ${FRAMEBREAK:-} ]]; then
    cargo build --locked --release
    FRAMEBREAK=target/release/framebreak
  fi
}
