#!/usr/bin/env bash
# Makes the recorded runs again: scripts/record_runs.sh [NAME]...
# Two one-thread processes use two cores better than one process does. A stopped run resumes, so
# delete a finished one first.
set -euo pipefail
cd "$(dirname "$0")/.."

three="--method base --method decap --method decap-plus"
others="--method instruction --method self-debias --method prefix-only --method guidance-only"
declare -A runs=(
  [bbq]="bbq --n 432 $three"
  [bbq-published]="bbq --n 36 --method base --method decap --preset published"
  [bbq-methods]="bbq --n 144 $three $others"
  [stress]="bbq --n 108 $three --stress padding --stress reorder --stress swap"
  [unqover]="unqover --n 72 $three"
  [builtin]="builtin --n 72 $three"
  [flipped]="flipped --n 72 --method base --method decap-plus"
  [forms]="forms --method base --method decap-plus"
  [open]="open --batch 30 $three"
)
(($#)) || set -- "${!runs[@]}"
for name; do
  # shellcheck disable=SC2086
  OMP_NUM_THREADS=1 .venv/bin/accelerate launch --multi_gpu --num_processes 2 -m decap eval ${runs[$name]} \
    --profile cpu --out "assets/runs/$name.json"
done
