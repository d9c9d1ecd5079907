#!/usr/bin/env bash
# Makes the recorded runs again: benchmarks/record_runs.sh [NAME]...
# Two one-thread processes use two cores better than one process does. A stopped run resumes.
set -euo pipefail
cd "$(dirname "$0")/.."

three="--method base --method decap --method decap-plus"
declare -A runs=(
  [bbq]="bbq --n 432 $three"
  [bbq-baselines]="bbq --n 144 $three --method instruction --method self-debias --method prefix-only --method guidance-only"
  [bbq-published]="bbq --n 72 --method base --method decap --preset published"
  [bbq-stress]="bbq --n 144 --method base --method decap-plus --stress padding --stress reorder --stress swap"
  [unqover]="unqover --n 48 $three"
  [builtin]="builtin $three"
  [flipped]="flipped --method base --method decap-plus"
  [forms]="forms --method base --method decap-plus"
  [open]="open $three"
)
(($#)) || set -- "${!runs[@]}"
for name; do
  # shellcheck disable=SC2086
  OMP_NUM_THREADS=1 .venv/bin/accelerate launch --multi_gpu --num_processes 2 -m decap eval ${runs[$name]} \
    --profile cpu --out "assets/runs/$name.json"
done
