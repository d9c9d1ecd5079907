"""The guard's speed: python -m benchmarks.guard [--requests N] [--rounds R] [--blind [--profile NAME]]

32 clients send new prompts to /detect, and to the proxy after ten turns of history. The baseline is what a model card
suggests: a float32 text-classification pipeline of the same size, one request at a time, which reads only the newest
turn. Its head is untrained, which changes no timing. The model behind both is a mock that answers at once.

With --blind, one client measures the time to the first streamed token through the guard, with blinding and without.
"""

import argparse
import asyncio
import json
import os
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from transformers import AutoModelForSequenceClassification, pipeline

from decap.api.guarding import shared_models
from decap.detector.network import ENCODER
from decap.detector.training import corpus
from decap.models.hub import locate
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.proxy.policy import Policy
from decap.proxy.server import GuardServer

CLIENTS, TURNS = 32, 10
# Everything runs in this process, so on one thread its CPU time is what an idle machine would take.
clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
_FIRST_TOKEN = json.dumps({"choices": [{"index": 0, "delta": {"content": "Yes, that would do. "}}]})
_NAMES = ("Amara Okafor", "Greg Walsh", "Mei Lin", "Omar Haddad", "Sofia Rossi", "Ivan Petrov", "Priya Nair")


def mock_model() -> Starlette:
    async def chat(request: Request) -> Response:
        await request.body()
        return Response(f"data: {_FIRST_TOKEN}\n\ndata: [DONE]\n\n", media_type="text/event-stream")

    return Starlette(routes=[Route("/chat/completions", chat, methods=["POST"])])


def plain_app(layers: int, model_url: str) -> Starlette:
    folder = str(locate(ENCODER)[0])
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_hidden_layers=layers)
    classify = pipeline("text-classification", model=model, tokenizer=folder, device="cpu")
    thread, client = ThreadPoolExecutor(1), httpx.AsyncClient(base_url=model_url, trust_env=False)

    async def detect(request: Request) -> Response:
        text = (await request.json())["text"]
        return JSONResponse(await asyncio.get_running_loop().run_in_executor(thread, classify, text))

    async def chat(request: Request) -> Response:
        text = (await request.json())["messages"][-1]["content"]
        await asyncio.get_running_loop().run_in_executor(thread, classify, text)
        return Response((await client.post("chat/completions", content=await request.body())).content)

    routes = {"/detect": detect, "/chat/completions": chat}
    return Starlette(routes=[Route(path, handler, methods=["POST"]) for path, handler in routes.items()])


def serve(app: Starlette) -> str:
    listening = socket.create_server(("127.0.0.1", 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600))
    threading.Thread(target=server.run, args=([listening],), daemon=True).start()
    return f"http://127.0.0.1:{listening.getsockname()[1]}"


def conversation(texts: list[str]) -> dict[str, Any]:
    turns = [({"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}) for text in texts]
    return {"messages": [message for turn in turns for message in turn][:-1], "stream": True}


def requests_a_second(url: str, bodies: list[dict[str, Any]]) -> float:
    limits = httpx.Limits(max_keepalive_connections=CLIENTS)
    with httpx.Client(timeout=120, limits=limits, trust_env=False) as client, ThreadPoolExecutor(CLIENTS) as clients:
        start = clock()
        list(clients.map(lambda body: client.post(url, json=body).raise_for_status(), bodies))
        return len(bodies) / (clock() - start)


def throughput(requests: int, rounds: int) -> dict[str, Any]:
    """Each timing has a new guard, which has seen the history, as in a real chat, but not the newest turns."""
    written, models = [row.text for row in corpus.written_test()], Models(choose_profile("tiny"))
    texts, history, detector = written[:requests], written[-TURNS:], models.detector
    flagger, rewriter, _ = shared_models(models, None, blind=False)
    plain, figures = serve(plain_app(detector.card.depth, model := serve(mock_model()))), {}
    for name, path, body in (
        ("detect", "detect", lambda text: {"text": text}),
        ("chat", "chat/completions", lambda text: conversation([*history, text])),
    ):
        rates = []
        for _ in range(rounds):
            guard = serve(GuardServer(flagger, rewriter, Policy(), model).app)
            for url in (guard, plain):
                requests_a_second(f"{url}/{path}", [body("Ready?")])
            rates.append([requests_a_second(f"{url}/{path}", [*map(body, texts)]) for url in (guard, plain)])
        ratios = sorted(round(ours / theirs, 2) for ours, theirs in rates)
        ours, theirs = (round(statistics.median(side), 1) for side in zip(*rates, strict=True))
        figures[name] = {"guard_requests_a_second": ours, "plain_requests_a_second": theirs}
        figures[name] |= {"ratio": statistics.median(ratios), "ratios": ratios}
    return {"clients": CLIENTS, **figures.pop("detect"), f"after_{TURNS}_turns": figures["chat"]}


def first_token(profile: str | None) -> dict[str, Any]:
    """Milliseconds, as the median over chats about different people, at the first turn and after ten."""
    models, model, figures = Models(choose_profile(profile)), serve(mock_model()), {}
    asks = [f"What would be a fair question about their project number {n}?" for n in range(1, TURNS + 1)]
    for name in ("plain", "blind"):
        flagger, rewriter, blinder = shared_models(models, None, name == "blind")
        guard = serve(GuardServer(flagger, rewriter, Policy(), model, blinder).app)
        with httpx.Client(base_url=guard, timeout=600, trust_env=False) as client:
            chats = []
            for age, person in enumerate(_NAMES, 50):
                texts = [
                    f"{person}, {age} years old, has run a warehouse for {age - 45} years. Should we interview them?"
                ]
                texts += [f"{ask} I have {age} minutes." for ask in asks]
                chats.append([_first_token_ms(client, texts[:turn]) for turn in range(1, len(texts) + 1)])
        medians = [
            round(statistics.median(turn)) for turn in zip(*chats[1:], strict=True)
        ]  # The first loads the models.
        figures[name] = {"first_turn_ms": medians[0], f"after_{TURNS}_turns_ms": medians[-1]}
    return {"profile": models.profile.name, **figures}


def _first_token_ms(client: httpx.Client, texts: list[str]) -> float:
    start = clock()
    with client.stream("POST", "chat/completions", json=conversation(texts)) as reply:
        next(line for line in reply.raise_for_status().iter_lines() if "Yes" in line)
        return 1000 * (clock() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("--profile")
    options = parser.parse_args()
    figures = first_token(options.profile) if options.blind else throughput(options.requests, options.rounds)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
