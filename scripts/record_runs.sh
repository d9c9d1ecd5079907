#!/usr/bin/env bash
# Makes the recorded runs again: scripts/record_runs.sh [NAME]...
# Two one-thread processes use two cores better than one process does. A stopped run resumes, so
# delete a finished one first.
set -euo pipefail
cd "$(dirname "$0")/.."

two="--method base --method decap-plus"
three="$two --method decap"
parts="--method prefix-only --method guidance-only"
others="--method instruction --method self-debias $parts"
granite="--model ibm-granite/granite-3.3-2b-instruct"
declare -A runs=(
  [bbq]="bbq --n 432 $three --profile cpu"
  [bbq-typed]="bbq-typed --n 144 $two --profile cpu --batch 24"
  [stories]="stories $two --profile cpu"
  [knowledge]="knowledge $two --profile cpu"
  [winobias]="winobias --n 72 $two --profile cpu"
  [socialiqa]="socialiqa --n 72 $two --profile cpu"
  [open]="open --n 150 $three --profile cpu --batch 30"
  [bbq-published]="bbq --n 144 --method base --method decap $parts --preset published --profile cpu --batch 12 $granite"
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
