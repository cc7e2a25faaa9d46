#!/bin/sh
# The Action's last step: turns its inputs, which arrive as variables, into one `lrparity gate`.
# It keeps to POSIX sh, since the bash of macOS is too old for the usual tools.
set -eu

# An answer of an earlier job must not outlive an error that comes before the gate can replace it.
rm -f -- "$GATE_OUT/junit.xml" "$GATE_OUT/gate.json"

# Prints the one file that a pattern matches, or else the text itself.
side() (
  read -r pattern <<END
$1
END
  IFS=
  # shellcheck disable=SC2086 # With an empty IFS it is matched against files, but not split.
  set -- $pattern
  if [ $# -gt 1 ]; then
    printf 'Error: %s matches %s files; it must match one\n' "$pattern" $# >&2
    exit 2
  fi
  printf '%s' "${1-}"
)
baseline=$(side "$GATE_BASELINE")
candidate=$(side "$GATE_CANDIDATE")

set -f
# shellcheck disable=SC2086 # After `set -f` it is split, but not matched against files.
set -- $GATE_OPTIONS
while read -r requirement; do
  if [ -n "$requirement" ]; then set -- "$@" "--with=$requirement"; fi
done <<END
$GATE_WITH
END
if [ -n "$GATE_FRAMEWORK" ]; then set -- "$@" "--framework=$GATE_FRAMEWORK" "--out=$GATE_OUT"; fi
if [ -n "$GATE_ACCEPT" ]; then set -- "$@" "--accept=$GATE_ACCEPT"; fi

exec lrparity gate "$@" "--markdown=$GITHUB_STEP_SUMMARY" \
  "--junit=$GATE_OUT/junit.xml" "--json=$GATE_OUT/gate.json" -- "$baseline" "$candidate"
