#!/bin/bash
# Stands in for ssh on the operator's PATH, so that documented commands run as they are written.
# ssh [-n] [-l USER] [-o OPTION] [USER@]ADDRESS-OR-NAME COMMAND...
set -euo pipefail
while getopts nl:o: option; do
  [[ $option != n ]] || exec </dev/null
done
shift $((OPTIND - 1))
door=$HOME/.hosts/${1#*@}
if [[ ! -x $door ]]; then
  echo "ssh: no host $1 runs in this lab" >&2
  exit 255
fi
exec "$door" bash --norc -c "${*:2}"
