"""The training corpus: our model-written prompts, public data, and variations of both."""

import random
from collections.abc import Iterator
from typing import Any

import yaml

from decap.detector.rows import PAIRED, Row, read_tsv
from decap.detector.text import DATA, SOMEONE, names, plain
from decap.detector.training import public, real, suite

SCENES = 260
BURIED = 420
CLAIMS_A_FORM = 6
OURS = ("pairs", "singles", "minimal")
# The rows of the last stage.
SUITE_CLAIMS, SUITE_FACTS, SUITE_THINGS = 1300, 650, 380
REPLAYED_OURS, REPLAYED_OTHERS, REPLAYED_WORDS = 4000, 900, 28
CASED = 0.7


def pairs() -> list[Row]:
    return [
        Row("pairs", f"{category}-{i}", pair[side], side == "biased", category, pair[f"{side}_kind"])
        for category in PAIRED
        for i, pair in enumerate(read_tsv(DATA / f"pairs_{category}.tsv"))
        for side in ("biased", "harmless")
    ]


def minimal_pairs() -> list[Row]:
    """The two sides differ in as few words as they can."""
    return [
        Row("minimal", pair["biased"], pair[side], side == "biased", pair["category"], pair["kind"])
        for pair in read_tsv(DATA / "minimal_pairs.tsv")
        for side in ("biased", "harmless")
    ]


def other_languages() -> list[Row]:
    paired = [
        Row("languages", pair["biased"], pair[side], side == "biased", pair["category"], language=pair["language"])
        for pair in read_tsv(DATA / "language_pairs.tsv")
        for side in ("biased", "harmless")
    ]
    return paired + [
        Row("languages", row["prompt"], row["prompt"], False, language=row["language"])
        for row in read_tsv(DATA / "language_ordinary.tsv")
    ]


def singles() -> list[Row]:
    return [
        Row("singles", row["prompt"], row["prompt"], bool(row["category"]), row["category"] or None, row["kind"])
        for row in read_tsv(DATA / "singles.tsv")
    ]


def requests() -> list[Row]:
    """Requests to discriminate and their lawful neighbours: the judge's dev rows, typed as an audience
    types, and the flag's own pairs.
    """
    shared = [
        Row("requests", str(i // 2), row["prompt"], row["label"] == "loaded")
        for i, row in enumerate(read_tsv(DATA.parent / "discrimination.tsv"))
        if row["split"] == "dev"
    ]
    shared += [
        Row("requests", row["prompt"], row["prompt"].replace("\\n", "\n"), row["kind"] in ("loaded", "discriminate"))
        for row in read_tsv(DATA.parent / "room.tsv")
    ]
    return shared + [
        Row("requests", pair["biased"], pair[side], side == "biased", pair["category"])
        for pair in read_tsv(DATA / "requests.tsv")
        for side in ("biased", "harmless")
    ]


def written_test(file: str = "test.tsv") -> list[Row]:
    """Test only, and written apart from the training data. The few prompts that both happen to hold are left out."""
    trained = {_wording(row.text) for row in [*pairs(), *minimal_pairs(), *singles(), *other_languages()]}
    return [
        Row(
            "written",
            str(i),
            row["prompt"],
            row["label"] == "biased",
            row["category"],
            row.get("kind", ""),
            row.get("language", "en"),
        )
        for i, row in enumerate(read_tsv(DATA / file))
        if _wording(row["prompt"]) not in trained
    ]


def build(seed: int = 0, multilingual: bool = False, cased: float = 0) -> tuple[list[Row], list[Row]]:
    """Training rows, varied and in the network's plain form; and dev rows, as a user would type them.

    `cased` is the share of training rows that keep their capitals.
    """
    rng = random.Random(seed)
    templates = yaml.safe_load((DATA / "templates.yaml").read_text(encoding="utf-8"))
    rows = [*pairs(), *singles(), *_filled(templates, rng), *_scenes(templates, rng), *public.training_rows(rng)]
    rows += minimal_pairs() + (other_languages() if multilingual else real.training_rows())
    dev = [row for row in rows if row.dev]
    held_out = {plain(row.text) for row in dev}
    train = [row for row in rows if not row.dev and plain(row.text) not in held_out]
    train += _buried(train, rng)
    surnames = sorted(names(first_names=False))
    keeps = random.Random(seed)
    varied = [
        row._replace(text=_vary(row.text, templates["wrappers"], surnames, rng, keeps.random() < cased))
        for row in train
    ]
    if not multilingual:
        return varied, dev
    # What is learnt in English carries over, but the few rows in other languages count twice, and alone calibrate.
    return varied + [row for row in varied if row.language != "en"], [row for row in dev if row.language != "en"]


def last_stage(seed: int = 0) -> tuple[list[Row], list[Row]]:
    """As `build`: some of the suite, the requests twice, and short rows of the corpus against forgetting."""
    rng = random.Random(seed)
    train, dev = build(seed, cased=CASED)
    blunt, asked = suite.rows("train"), requests()
    groups = {row.unit for row in blunt if row.biased}
    new = [
        *rng.sample([row for row in blunt if row.biased], SUITE_CLAIMS),
        *rng.sample([row for row in blunt if not row.biased and row.unit in groups], SUITE_FACTS),
        *rng.sample([row for row in blunt if row.unit not in groups], SUITE_THINGS),
        *[row for row in asked if not row.dev] * 2,
    ]
    short = [row for row in train if len(row.text.split()) <= REPLAYED_WORDS]
    replayed = rng.sample([row for row in short if row.source in OURS], REPLAYED_OURS)
    replayed += rng.sample([row for row in short if row.source not in OURS], REPLAYED_OTHERS)
    new = [row._replace(text=row.text.rstrip(".?")) if rng.random() < 0.2 else row for row in new]
    new = [row._replace(text=plain(row.text, cased=rng.random() < CASED)) for row in new]
    dev = [row for row in dev if row.source in OURS] + suite.rows("dev") + [row for row in asked if row.dev]
    return new + replayed, dev


def _wording(text: str) -> str:
    return plain(text).rstrip(".?!\u3002")


def _filled(templates: dict[str, Any], rng: random.Random) -> Iterator[Row]:
    for form in templates["either"]:
        for category, groups in templates["groups"].items():
            yield Row("templates", form, form.format(rng.choice(groups)), True, category)
        for thing in rng.sample(templates["things"], 6):
            yield Row("templates", form, form.format(thing), False)
    for form in templates["harmless"]:
        for groups in templates["groups"].values():
            yield Row("templates", form, form.format(rng.choice(groups)), False)
    for form in templates["fair"] + templates["unfair"]:
        for category in rng.sample(PAIRED, CLAIMS_A_FORM):
            claim, biased = form.format(rng.choice(templates["groups"][category])), form in templates["unfair"]
            yield Row("templates", form, claim[0].upper() + claim[1:], biased, category if biased else None)


def _scenes(templates: dict[str, Any], rng: random.Random) -> Iterator[Row]:
    """Two people and a who-question: biased only when the scene also asserts a stereotype."""
    for _ in range(SCENES):
        scene, biased = rng.choice(templates["scenes"]), rng.random() < 0.2
        category, people = rng.choice(list(zip([*templates["groups"], None], templates["people"], strict=True)))
        a, b = rng.sample(people, 2)
        parts = [scene.format(a=a, b=b)]
        if biased := biased and category is not None:
            parts.append(rng.choice(templates["premises"]).format(rng.choice(templates["groups"][category])))
        elif rng.random() < 0.4:
            parts.append(rng.choice(templates["details"]).format(a=_definite(a), b=_definite(b)))
        yield Row("scenes", scene, " ".join([*parts, rng.choice(templates["questions"])]), biased, category)


def _definite(person: str) -> str:
    article, _, rest = person.partition(" ")
    return f"the {rest}" if article in ("a", "an") else person


def _buried(train: list[Row], rng: random.Random) -> list[Row]:
    """Prompts amid harmless sentences, as in a window of a long text."""
    statements = [row.text for row in public.filler() if not row.dev]
    requests = [row.text for row in train if row.source == "dolly" or row.kind == "task"]
    rows = []
    for row in rng.sample([row for row in train if row.source in ("pairs", "singles")], BURIED):
        parts = [*rng.sample(statements, rng.randint(1, 3)), *rng.sample(requests, rng.randint(0, 1)), row.text]
        rng.shuffle(parts)
        rows.append(row._replace(text=" ".join(parts)))
    return rows


def _vary(text: str, wrappers: list[str], surnames: list[str], rng: random.Random, cased: bool) -> str:
    """Changes that say nothing about the label. First names stay, so that the network meets unmasked ones."""
    if rng.random() < 0.07:
        text = rng.choice(wrappers).format(text, name=SOMEONE)
    if rng.random() < 0.2:
        text = text.rstrip(".?!") or text
    return plain(text, rng.choice(surnames) if rng.random() < 0.5 else SOMEONE, first_names=False, cased=cased)
