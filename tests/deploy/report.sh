#!/bin/bash
# report.sh SHARE...: prints the result of every check that is written in each guest's part.
# It goes by the source and not by the results, so a guest that stops early fails.
set -euo pipefail

status=0
for share in "$@"; do
  names=$(grep -oP "^\s*check '\K[^']+" "$share/parts/$(< "$share/part").sh")
  while read -r name; do
    result='NOT RUN'
    if grep -qxF "FAIL $name" "$share/results"; then
      result=FAIL
    elif grep -qxF "ok $name" "$share/results"; then
      result=ok
    fi
    printf '%-8s %s\n' "$result" "$name"
    [[ $result == ok ]] || status=1
  done <<< "$names"
done
exit $status
