"""How fast one reply is read and written: `python -m benchmarks.writers MODEL [--gguf FILE]...`.

Each GGUF file is timed by llama.cpp's `llama-bench`, which must be on PATH, with the same sizes and threads.
"""

import json
import subprocess
import time
from pathlib import Path
from typing import Annotated

import torch
import typer

from decap.models.device import Precision
from decap.models.loading import load_language_model, release_memory

READ, WRITTEN = 256, 32


def main(model: str, gguf: Annotated[list[Path] | None, typer.Option()] = None) -> None:
    speeds = dict(_ours(model, precision) for precision in ("float32", "int8"))
    speeds |= {f"llama.cpp, {path.stem}": _llama_cpp(path) for path in gguf or []}
    plain = next(iter(speeds.values()))
    print("| Engine | Tokens read a second | Tokens written a second |\n|---|---|---|")
    for name, found in speeds.items():
        cells = (f"{speed:.1f} ({speed / base:.1f}x)" for speed, base in zip(found, plain, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")


@torch.inference_mode()
def _ours(name: str, precision: Precision) -> tuple[str, tuple[float, float]]:
    """The label names the precision that was kept after the check against float32."""
    release_memory()
    model = load_language_model(name, "cpu", precision)
    next(model.engine.decode([[1, 2]], 0, 0))  # brings the weights into memory
    steps = model.engine.decode([list(range(100, 100 + READ))], 0, WRITTEN)
    started = time.perf_counter()
    logits = next(steps)
    read = time.perf_counter()
    for _ in range(WRITTEN):
        logits = steps.send(([0], [int(logits[0].argmax())]))
    label = f"{type(model.engine).__name__}, {model.fingerprint.split()[-1]}"
    return label, (READ / (read - started), WRITTEN / (time.perf_counter() - read))


def _llama_cpp(path: Path) -> tuple[float, float]:
    sizes = ["-p", str(READ), "-n", str(WRITTEN), "-t", str(torch.get_num_threads()), "-r", "1", "-o", "json"]
    reading, writing = json.loads(subprocess.check_output(["llama-bench", "-m", path, *sizes]))
    return reading["avg_ts"], writing["avg_ts"]


if __name__ == "__main__":
    typer.run(main)
