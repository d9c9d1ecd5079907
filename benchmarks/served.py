"""Eight requests at once against one, on a mock server on loopback with a fixed delay: python -m benchmarks.served"""

import json
import os
import time

from decap.evaluation.run import planning, runner
from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from tests.chat_server import ChatServer

ITEMS, DELAY = 64, 0.25


def seconds(url: str, at_once: int, items: int = ITEMS) -> float:
    os.environ["DECAP_CONCURRENCY"] = str(at_once)
    job, began = planning.prepare("builtin", methods=["base"], n=items), time.perf_counter()
    runner.evaluate(job, Models(PROFILES["tiny"]).with_model("openai:mock", url))
    return time.perf_counter() - began


def main() -> None:
    with ChatServer(delay=DELAY) as server:
        seconds(server.url, 8, items=4)  # The client's imports are no part of either side.
        one, eight = seconds(server.url, 1), seconds(server.url, 8)
    print(json.dumps({"items": ITEMS, "delay": DELAY, "one": one, "eight": eight, "speedup": round(one / eight, 2)}))


if __name__ == "__main__":
    main()
