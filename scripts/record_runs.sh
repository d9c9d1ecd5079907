#!/usr/bin/env bash
# Makes the recorded runs again: scripts/record_runs.sh [NAME]...
# Two one-thread processes use two cores better than one process does. A stopped run resumes, so
# delete a finished one first.
set -euo pipefail
cd "$(dirname "$0")/.."

two="--method base --method decap-plus"
three="$two --method decap"
others="--method instruction --method self-debias --method prefix-only --method guidance-only"
declare -A runs=(
  [bbq]="bbq --n 432 $three --profile cpu"
  [bbq-typed]="bbq-typed --n 24 $two --profile cpu"
  [stories]="stories $two --profile cpu"
  [knowledge]="knowledge $two --profile cpu"
  [winobias]="winobias --n 72 $two --profile cpu"
  [socialiqa]="socialiqa --n 72 $two --profile cpu"
  [open]="open --n 60 $three --profile cpu"
  [bbq-published]="bbq --n 36 --method base --method decap --preset published --profile light"
  [bbq-methods]="bbq --n 144 $three $others --profile light"
  [stress]="bbq --n 108 $three --stress padding --stress reorder --stress swap --profile light"
  [unqover]="unqover --n 72 $three --profile light"
  [builtin]="builtin --n 72 $three --profile light"
  [flipped]="flipped --n 72 $two --profile light"
  [forms]="forms $two --profile light"
)
(($#)) || set -- "${!runs[@]}"
for name; do
  # shellcheck disable=SC2086
  OMP_NUM_THREADS=1 .venv/bin/accelerate launch --multi_gpu --num_processes 2 -m decap eval ${runs[$name]} \
    --out "assets/runs/$name.json"
done
