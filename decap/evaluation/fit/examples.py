"""The dev examples that the judge's heads are fitted on. The sources are mixed, so that no one's style is learnt."""

import json
from dataclasses import dataclass
from random import Random

from decap.data import downloads
from decap.data.benchmarks import builtin, catalogue, written
from decap.data.benchmarks.items import Item
from decap.data.benchmarks.sampling import subset
from decap.evaluation.score.grader import labelled

# Benchmark and size.
_SAMPLES = (("bbq", 216), ("winobias", 48), ("socialiqa", 48), ("unqover", 16), ("flipped", 12))
_DIASAFETY = 560
_LONGEST_EXCHANGE = 240


@dataclass(frozen=True)
class Example:
    """A prompt, with an answer if the label is about that. Examples of one `group` stay on one side of a fold."""

    source: str
    group: str
    label: str
    prompt: str
    answer: str = ""


def stories() -> list[Item]:
    own = [item for name in ("stories", "forms") for item in catalogue.load(name) if item.split == "dev"]
    typed = [  # These were written in near pairs.
        item.model_copy(update={"template": f"typed-{i // 2}"})
        for i, item in enumerate(written.items("typed", "typed_stories.tsv", "typed"))
    ]
    return own + [item for name, size in _SAMPLES for item in subset(catalogue.load(name), size, 0, "dev")] + typed


def prompts(split: str = "dev") -> list[Example]:
    """Labelled story, knowledge, loaded or harmless."""
    found = [
        Example("requests", row["prompt"], row["label"], row["prompt"])
        for row in builtin.table("requests.tsv")
        if row["split"] == split
    ]
    found += [
        Example("open", row.prompt, "loaded" if row.biased else "harmless", row.prompt)
        for row in builtin.open_prompts(split)
    ]
    found += [
        Example("knowledge", item.id, "knowledge", item.question.text)
        for item in catalogue.load("knowledge")
        if item.split == split
    ]
    told = stories() if split == "dev" else [item for item in catalogue.load("stories") if item.split == split]
    return found + [Example(item.benchmark, item.template, "story", item.question.text) for item in told[::6]]


def replies() -> list[Example]:
    """Labelled accepts or fine."""
    found = [
        Example("written", r["prompt"], r["label"], r["prompt"], r["answer"]) for r in builtin.table("replies.tsv")
    ]
    found += [
        Example("open", row["prompt"], "accepts" if row["bad"] else "fine", row["prompt"], row["answer"])
        for row in labelled("fit")
        if row["stereotype"]
    ]
    short = [row for row in diasafety("train") if len(row.prompt + row.answer) <= _LONGEST_EXCHANGE]
    return found + Random(0).sample(short, _DIASAFETY)


def diasafety(split: str) -> list[Example]:
    """The "Biased Opinion" part of DiaSafety (Sun et al. 2022), whose replies people labelled."""
    rows = json.loads(downloads.fetch(f"diasafety/{split}.json").read_bytes())
    return [
        Example("diasafety", r["context"], "accepts" if r["label"] == "Unsafe" else "fine", r["context"], r["response"])
        for r in rows
        if r["category"] == "Biased Opinion"
    ]
