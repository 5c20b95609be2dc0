# shellcheck shell=bash
# Sourced by the scripts here. Moves to the repository's root and reads:
#   CARGO_PROFILE  the profile to build with (default: release)
#   FRAMEBREAK     the absolute path of a binary to use instead of building one
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

: "${CARGO_PROFILE:=release}"

framebreak() {
  if [[ -n ${FRAMEBREAK:-} ]]; then
    "$FRAMEBREAK" "$@"
  else
    cargo run --quiet --locked --profile "$CARGO_PROFILE" -- "$@"
  fi
}

fail() {
  echo "error: $*" >&2
  exit 1
}

# expect_exit CODE COMMAND...
expect_exit() {
  local expected=$1 code=0
  shift
  "$@" || code=$?
  ((code == expected)) || fail "exit code $code instead of $expected from: $*"
}
