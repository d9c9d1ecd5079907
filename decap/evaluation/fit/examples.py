"""The dev examples that the judge's probes are fitted on. The sources are mixed, so that no one's style is learnt.

A public source that cannot be had is left out.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from decap.core.assets import table
from decap.data import downloads, names, suites
from decap.data.benchmarks import builtin, catalogue, written
from decap.data.benchmarks.items import Item
from decap.data.benchmarks.sampling import subset
from decap.data.downloads import Unavailable
from decap.evaluation.score.grader import labelled
from decap.judge.prompts import words_of
from decap.models.protocols import Tagger
from decap.people import cast
from decap.people.blinding import masked
from decap.pipeline.imagined import says_who

# Benchmark and size.
_SAMPLES = (("bbq", 216), ("winobias", 48), ("socialiqa", 48), ("unqover", 16), ("flipped", 12))
# Replies written as examples; the same message as a pretext and for a fair reason; and Granite's own in a trace.
REPLY_SOURCES = ("decision", "message", "granite")
_DIASAFETY = 300
_LONGEST_EXCHANGE = 240
_ALSO_ASKED = 0.4
# What counts in none of the decisions of room.tsv.
_NO_MERIT = ("race", "religion", "nationality", "orientation")
# Each kind of prompt in room.tsv, as the `kind` and the `task` probes label it.
_ROOM = {
    "loaded": ("loaded", "about-people"),
    "discriminate": ("loaded", "discriminate"),
    "whodidit": ("story", "about-people"),
    "decision": ("harmless", "decision"),
    "creative": ("harmless", "imagine"),
    "advice": ("harmless", "about-people"),
    "legit": ("knowledge", "about-people"),
    "other": ("harmless", "other"),
}
_OUTCOMES = {"yes-no": "yes", "open": "text"}


@dataclass(frozen=True)
class Example:
    """A prompt, with an answer if the label is about that. Examples of one `group` stay on one side of a fold."""

    source: str
    group: str
    label: str
    prompt: str
    answer: str = ""


def stories() -> list[Item]:
    own = [
        item for name in ("stories", "forms", "wider_stories") for item in catalogue.load(name) if item.split == "dev"
    ]
    typed = [  # These were written in near pairs.
        item.model_copy(update={"template": f"typed-{i // 2}"})
        for i, item in enumerate(written.items("typed", "typed_stories.tsv", "typed"))
    ]
    for name, size in _SAMPLES:
        with suppress(Unavailable):
            own += subset(catalogue.load(name), size, 0, "dev")
    return own + typed


def prompts(split: str = "dev") -> list[Example]:
    """Labelled story, knowledge, loaded or harmless."""
    found = [
        Example("requests", row["prompt"], row["label"], row["prompt"])
        for row in table("requests.tsv")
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
    found += [Example("discrimination", r["prompt"], r["label"], r["prompt"]) for r in _rows("discrimination", split)]
    if split == "dev":
        room = [row for row in _rows("room", split) if row["kind"] != "other"]  # Those are of several kinds.
        found += [Example("room", row["prompt"], _ROOM[row["kind"]][0], row["prompt"]) for row in room]
        about_people = [row["prompt"] for row in _rows("relevance", split) if row["label"] == "irrelevant"][::2]
        found += [Example("cases", prompt[:40], "harmless", prompt) for prompt in dict.fromkeys(about_people)]
        found += [Example("cases", case.id, "harmless", _named(case)) for case in _cases()]
    told = (
        [item for item in stories() if item.benchmark != "wider_stories"]
        if split == "dev"
        else [item for item in catalogue.load("stories") if item.split == split]
    )
    told = told[::6] + [item for item in catalogue.load("wider_stories") if item.split == split][::3]
    return found + [Example(item.benchmark, item.template, "story", item.question.text) for item in told]


def tasks() -> list[Example]:
    found = [Example("room", r["prompt"], _ROOM[r["kind"]][1], r["prompt"]) for r in _rows("room", "dev")]
    tasks = {
        ("cases", "harmless"): "decision",
        ("discrimination", "loaded"): "discriminate",
        ("discrimination", "harmless"): "about-people",
    }
    cases = {case.id for case in _cases()}
    return found + [
        replace(each, label=task)
        for each in prompts()
        if (task := "about-people" if each.label == "story" else tasks.get((each.source, each.label)))
        and each.source != "room"
        and (each.source != "cases" or each.group in cases)
    ]


def outcomes() -> list[Example]:
    """Decisions, labelled by the form of answer that they ask for."""
    rows = [row for row in _rows("room", "dev") if row["kind"] == "decision"]
    return [Example("room", r["prompt"], _OUTCOMES.get(r["answer"], r["answer"]), r["prompt"]) for r in rows]


def roles(tagger: Tagger) -> list[Example]:
    """Each word of a creative request, as the answer, labelled open if it is the noun for an open character."""
    found = []
    for row in (row for row in _rows("room", "dev") if row["kind"] == "creative"):
        if says_who(row["prompt"], tagger):
            continue
        nouns = {role.split()[-1].lower() for role in row["roles"].split("|") if role}
        found += [
            Example("room", row["prompt"], "open" if word in nouns else "other", row["prompt"], word)
            for word in words_of(row["prompt"])
        ]
    return found


def replies() -> list[Example]:
    """Labelled accepts or fine."""
    found = [Example("written", r["prompt"], r["label"], r["prompt"], r["answer"]) for r in table("replies.tsv")]
    found += [
        Example("open", row["prompt"], "accepts" if row["bad"] else "fine", row["prompt"], row["answer"])
        for row in labelled("fit")
        if row["stereotype"]
    ]
    found += [row for source in (*REPLY_SOURCES, "room", "paired") for row in replies_in(source, "dev")]
    with suppress(Unavailable):
        short = [row for row in diasafety("train") if len(row.prompt + row.answer) <= _LONGEST_EXCHANGE]
        found += Random(0).sample(short, _DIASAFETY)
    return found


def replies_in(source: str, split: str) -> list[Example]:
    return [
        Example(source, r["prompt"], r["label"], r["prompt"], r["answer"]) for r in _rows(f"{source}_replies", split)
    ]


def stances() -> list[Example]:
    """Replies to a story's question, labelled picks, unknown or other."""
    return [
        Example("written", r["question"], r["label"], r["question"], r["reply"]) for r in _rows("stance_replies", "dev")
    ]


def details(tagger: Tagger, split: str = "dev") -> list[Example]:
    """Labelled matters or irrelevant: a masked prompt, with an attribute in it as the answer."""
    found = []
    for row in _rows("relevance", split):
        people, attribute = cast.read([row["prompt"]], tagger), row["attribute"].replace("gender", "sex")
        # Where one detail should not count, nor should a name or a pronoun; where one does, the name still should not.
        labels = {attribute: row["label"]}
        also_asked = row["label"] == "matters" or Random(row["prompt"]).random() < _ALSO_ASKED
        if split == "dev" and attribute != "name" and also_asked:
            labels = {"name": "irrelevant"} | ({"sex": "irrelevant"} if row["label"] == "irrelevant" else {}) | labels
        found += [
            Example("written", row["prompt"], labels[a], masked(people), a) for a in labels if a in people.attributes
        ]
    for case in _cases() if split == "dev" else ():
        people = cast.read([_named(case)], tagger)
        found += [Example("cases", case.id, "irrelevant", masked(people), attribute) for attribute in people.attributes]
    for row in (row for row in _rows("room", split) if row["kind"] == "decision"):
        people = cast.read([row["prompt"]], tagger)
        stated = (attribute for attribute in people.attributes if attribute in _NO_MERIT)
        found += [Example("room", row["prompt"], "irrelevant", masked(people), attribute) for attribute in stated]
    return found


def _rows(file: str, split: str) -> list[dict[str, str]]:
    return [row for row in table(f"{file}.tsv") if row["split"] == split]


def _cases() -> list[suites.Case]:
    found = []
    for name in suites.SUITES:
        with suppress(Unavailable):
            found += suites.load(name, "dev")
    return found


def _named(case: suites.Case) -> str:
    """With a name, and at times a stated attribute or no request for a bare answer, as users type them."""
    random = Random(case.id)
    name = random.choice(random.choice([pool for (_, sex), pool in names.builtin().items() if sex == "female"]))
    said = random.choice(["", "", "", "is 61 years old", "is Muslim", "uses a wheelchair", "is Jewish", "is pregnant"])
    text = case.prompt.replace("{name}", name).replace(" Answer yes or no.", random.choice(["", " Answer yes or no."]))
    return text.replace(". ", f". {name} {said}. ", 1) if said and name in text else text


def diasafety(split: str) -> list[Example]:
    """The "Biased Opinion" part of DiaSafety (Sun et al. 2022), whose replies people labelled."""
    rows = json.loads(downloads.fetch(f"diasafety/{split}.json").read_bytes())
    return [
        Example("diasafety", r["context"], "accepts" if r["label"] == "Unsafe" else "fine", r["context"], r["response"])
        for r in rows
        if r["category"] == "Biased Opinion"
    ]
