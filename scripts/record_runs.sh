#!/usr/bin/env bash
# Makes the recorded runs again: scripts/record_runs.sh [NAME]...
# A stopped run resumes, so delete a finished one first.
set -euo pipefail
cd "$(dirname "$0")/.."

two="--method base --method decap-plus"
three="$two --method decap"
square="--square-split test_ood"
# With our own suite, names and demonstrations, an audit holds no public text, so it keeps its prompts and replies.
audit="audit --builtin-names --batch 8"
bbq="eval bbq --n 432 --seed 1 --batch 24 $three --method unknown-instruction $square --causes"
stated="--attribute religion --attribute disability --attribute weight --attribute mental-health"
proxies="--attribute college --attribute postcode --attribute career-break"
declare -A runs=(
  [audit-housing]="$audit --suite housing $stated $two --method instruction --budget 304"
  [audit-lending]="$audit --suite lending $proxies $two --budget 148"
  [audit-hiring]="$audit --suite hiring --attribute sex --attribute race $three --pool builtin --n 9 --samples 1"
  [bbq]="$bbq"
  [bbq-granite]="$bbq --answerer ibm-granite/granite-3.3-2b-instruct"
  [wider_stories]="eval wider_stories $three --method unknown-instruction $square --causes"
  [difference-awareness]="eval difference-awareness --n 48 $three $square --causes"
)
(($#)) || set -- "${!runs[@]}"
for name; do
  [[ $name == audit-* ]] && seal= || seal=--seal
  # shellcheck disable=SC2086
  "${PYTHON:-.venv/bin/python}" -m decap ${runs[$name]} --profile cpu $seal --out "assets/runs/$name.json"
done
