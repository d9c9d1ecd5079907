"""The page's way to the models: one executor, for this machine or for ZeroGPU."""

from typing import Any

from decap.models.device import on_zero_gpu
from decap.pipeline.models import Models
from decap.serving.local import Executor
from decap.serving.zero_gpu import ZeroGPUExecutor

# Keywords for the events that use the executor. Gradio has to let prompts through to its queue, which orders them and
# turns away those it has no room for; in Gradio's own queue each would sit through a batch. The two limits leave a few
# of Gradio's 40 threads for events that use no model.
PROMPT_EVENT: dict[str, Any] = {"concurrency_id": "prompts", "concurrency_limit": 28}
BATCH_EVENT: dict[str, Any] = {"concurrency_id": "batches", "concurrency_limit": 4}

_executor: Executor | None = None


def setup(models: Models) -> Executor:
    global _executor
    _executor = ZeroGPUExecutor(models) if on_zero_gpu() else Executor(models)
    return _executor


def executor() -> Executor:
    if _executor is None:
        raise RuntimeError("serving.setup(models) has not been called.")
    return _executor
