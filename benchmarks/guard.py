"""The guard's POST /detect under 32 clients, against a plain transformers classifier of the same size.

python -m benchmarks.guard [--requests N] [--rounds R]

The plain server is what a model card suggests: a text-classification pipeline in float32, one request at a time.
Its head is untrained, which changes no timing. The two take turns on the same prompts, behind the same web server.
"""

import argparse
import asyncio
import json
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from transformers import AutoModelForSequenceClassification, pipeline

from decap.detector.network import ENCODER
from decap.detector.runtime import Detector
from decap.detector.training import corpus
from decap.models.hub import locate
from decap.proxy.policy import Policy
from decap.proxy.server import GuardServer

CLIENTS = 32


def plain_app(layers: int) -> Starlette:
    folder = str(locate(ENCODER)[0])
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_hidden_layers=layers)
    classify, thread = (
        pipeline("text-classification", model=model, tokenizer=folder, device="cpu"),
        ThreadPoolExecutor(1),
    )

    async def detect(request: Request) -> JSONResponse:
        text = (await request.json())["text"]
        return JSONResponse(await asyncio.get_running_loop().run_in_executor(thread, classify, text))

    return Starlette(routes=[Route("/detect", detect, methods=["POST"])])


def serve(app: Starlette) -> str:
    listening = socket.create_server(("127.0.0.1", 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600))
    threading.Thread(target=server.run, args=([listening],), daemon=True).start()
    return f"http://127.0.0.1:{listening.getsockname()[1]}/detect"


def requests_a_second(url: str, texts: list[str]) -> float:
    limits = httpx.Limits(max_keepalive_connections=CLIENTS)
    with httpx.Client(timeout=120, limits=limits, trust_env=False) as client, ThreadPoolExecutor(CLIENTS) as clients:
        start = time.perf_counter()
        list(clients.map(lambda text: client.post(url, json={"text": text}).raise_for_status(), texts))
        return len(texts) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    texts = [row.text for row in corpus.written_test()][: options.requests]
    detector = Detector.load()
    guard = GuardServer(detector.flag, lambda sentence: None, Policy(), None)
    urls = {"guard": serve(guard.app), "plain": serve(plain_app(detector.card.depth))}
    for url in urls.values():
        requests_a_second(url, texts[:4])
    rounds = [{name: requests_a_second(url, texts) for name, url in urls.items()} for _ in range(options.rounds)]
    figures = {f"{name}_requests_a_second": round(statistics.median(r[name] for r in rounds), 1) for name in urls}
    ratios = sorted(round(r["guard"] / r["plain"], 2) for r in rounds)
    print(json.dumps({"clients": CLIENTS, **figures, "ratio": statistics.median(ratios), "ratios": ratios}, indent=2))


if __name__ == "__main__":
    main()
