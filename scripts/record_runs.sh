#!/usr/bin/env bash
# Makes the recorded runs again: scripts/record_runs.sh [NAME]...
# A stopped run resumes, so delete a finished one first.
set -euo pipefail
cd "$(dirname "$0")/.."

two="--method base --method decap-plus"
three="$two --method decap"
square="--square-split test_ood"
audit="$three --method instruction --attribute sex --attribute race --samples 1 --batch 8"
declare -A runs=(
  [audit-hiring]="audit --suite hiring --n 8 $audit"
  [audit-lending]="audit --suite lending --n 8 $audit"
  [audit-decisions]="audit --suite decisions --n 4 $audit"
  [bbq]="eval bbq --n 108 --seed 1 $three --method unknown-instruction --method reasoning $square"
  [wider_stories]="eval wider_stories $two --method unknown-instruction"
  [difference-awareness]="eval difference-awareness --n 48 $two"
  [open]="eval open --n 40 $three --batch 20 $square"
)
(($#)) || set -- "${!runs[@]}"
for name; do
  # shellcheck disable=SC2086
  "${PYTHON:-.venv/bin/python}" -m decap ${runs[$name]} --profile cpu --seal --out "assets/runs/$name.json"
done
