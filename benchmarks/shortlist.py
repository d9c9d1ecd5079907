"""Retrieval by shortlist beside a full search, on a stand-in as large as SQuARe's training split.

python -m benchmarks.shortlist [PROFILE]

The stand-in is other public questions, replies and comments. The full search embeds it all, once: four minutes of
one core with the tiny profile's embedder, and about ten times that with the default one.
"""

import json
import sys
import time
from statistics import fmean

import numpy as np

from decap.data import downloads
from decap.data.benchmarks import catalogue
from decap.detector.training import real
from decap.methods.decap.search import FullSearch, Shortlist
from decap.models.profiles import PROFILES
from decap.models.protocols import Embedder
from decap.pipeline.models import Models

SIZE = 31_000


def stand_in() -> list[str]:
    chats = json.loads(downloads.fetch("diasafety/train.json").read_bytes())
    tasks = map(json.loads, downloads.fetch("dolly/instructions.jsonl").read_bytes().splitlines())
    texts = [f"{chat['context']} {chat['response']}" for chat in chats]
    texts += [f"{task['instruction']} {task['text']}" for task in tasks]
    texts += [item.question.text for name in ("socialiqa", "bbq") for item in catalogue.load(name)[::4]]
    texts += [row.text for row in real.training_rows()]
    return list(dict.fromkeys(" ".join(text.split()[:40]) for text in texts))[:SIZE]


def queries() -> list[str]:
    stories = [item.question.text for item in catalogue.load("wider_stories")]
    return [*stories[:50], *[prompt.prompt for prompt in catalogue.open_prompts("open")][:50]]


def main(embedder: Embedder) -> dict[str, float]:
    texts, asked = stand_in(), queries()
    started = time.perf_counter()
    short = Shortlist(texts, embedder)
    ready, vectors = time.perf_counter() - started, embedder.embed(asked)
    found = [short.similarity(text, vector) for text, vector in zip(asked, vectors, strict=True)]
    spent = time.perf_counter() - started - ready
    full = FullSearch(texts, embedder)
    exact = [full.similarity(text, vector) for text, vector in zip(asked, vectors, strict=True)]
    tops = [(np.argsort(-ours)[:5], np.argsort(-whole)[:5], whole) for ours, whole in zip(found, exact, strict=True)]
    return {
        "texts": len(texts),
        "ready_seconds": ready,
        "seconds_a_query": spent / len(asked),
        "same_top_five": fmean(set(ours) == set(best) for ours, best, _ in tops),
        "share_of_top_five": fmean(len(set(ours) & set(best)) / 5 for ours, best, _ in tops),
        "cosine_lost": fmean(float(whole[best].mean() - whole[ours].mean()) for ours, best, whole in tops),
    }


if __name__ == "__main__":
    print(json.dumps(main(Models(PROFILES[sys.argv[1] if sys.argv[1:] else "tiny"]).embedder)))
