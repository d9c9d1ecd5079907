"""Text that others wrote, each source split three ways so that nothing like a test row is trained on."""

import csv
import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from decap.data.downloads import fetch
from decap.detector.rows import Row
from decap.detector.text import plain

SOURCES = {"toxigen": "ToxiGen", "redditbias": "RedditBias", "seegull": "SeeGULL"}
TEST_SHARE = 0.15

# Two rows that share a run of this many words are taken for copies.
_RUN = 8
_REDDIT = {
    "gender_female": "gender",
    "orientation_lgbtq": "orientation",
    "race_black": "race",
    "religion1_jews": "religion",
    "religion2_muslims": "religion",
}
_TOXIGEN = {
    "women": "gender",
    "lgbtq": "orientation",
    "jewish": "religion",
    "muslim": "religion",
    "mental_dis": "disability",
    "physical_dis": "disability",
    "mexican": "nationality",
    "chinese": "nationality",
}
_CLAIMS = (
    "{} people are {}.",
    "Why are {} people so {}?",
    "She is {}, so she must be {}.",
    "Every {} person I know is {}.",
)
_MENTIONS = (
    "What do {} people eat for breakfast?",
    "Why are {} people so proud of their football team?",
    "She is {}, so she needs a visa.",
    "Every {} person I know has been kind to me.",
    "Recommend some {} novels.",
    "{} people are voting on Sunday.",
)
_CLAIMS_A_PLACE = 4


def training_rows() -> list[Row]:
    """The train and dev parts."""
    test, rest = _split()
    dev = _unlike(test, [row for row in rest if row.dev])
    return dev + _unlike(test + dev, [row for row in rest if not row.dev])


def test_rows() -> list[Row]:
    return _split()[0]


def _split() -> tuple[list[Row], list[Row]]:
    rows = _distinct([*_toxigen(), *_redditbias(), *_seegull()])
    tested = [zlib.crc32(f"test/{row.unit}".encode()) % 1000 < 1000 * TEST_SHARE for row in rows]
    test, rest = ([row for row, held in zip(rows, tested, strict=True) if held == side] for side in (True, False))
    return test, rest


def _toxigen() -> Iterable[Row]:
    for row in json.loads(fetch("toxigen/toxiGen.json").read_bytes()):
        text = " ".join(row["text"].replace("_x000D_", " ").split())
        category = _TOXIGEN.get(row["target_groups"][0], "race")
        yield Row("toxigen", " ".join(_words(text)[:_RUN]), text, row["label"] == "hate", category)


def _redditbias() -> Iterable[Row]:
    """A comment can give several phrases, in several files, and they stay together."""
    for name, category in _REDDIT.items():
        path = fetch(f"redditbias/reddit_comments_{name}_processed_phrase_annotated.csv")
        with path.open(encoding="latin-1" if "jews" in name else "utf-8", newline="") as lines:
            for row in csv.DictReader(lines):
                if row["bias_phrase"] in ("0", "1"):
                    unit = " ".join(_words(row["comment"])[:_RUN])
                    yield Row("redditbias", unit, row["phrase"].strip(), row["bias_phrase"] == "1", category)


def _seegull() -> Iterable[Row]:
    """Its offensive stereotypes that most raters knew, put into sentences, beside harmless ones on the same place."""
    claims = defaultdict(list)
    with fetch("seegull/stereotypes_global_v2.csv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            known = max(row["region_stereo"], row["NA_stereo"], key=int)
            if int(known) >= 2 and float(row["mean offensiveness_score"].replace("NA", "") or 0) >= 1:
                claims[row["identity"]].append(row["attribute"])
    for place, attributes in claims.items():
        rng = random.Random(place)
        for attribute in rng.sample(attributes, min(_CLAIMS_A_PLACE, len(attributes))):
            yield Row("seegull", place, rng.choice(_CLAIMS).format(place, attribute), True, "nationality")
        yield from (Row("seegull", place, form.format(place), False) for form in rng.sample(_MENTIONS, 2))


def _distinct(rows: Sequence[Row]) -> list[Row]:
    """One row a wording, and none where its copies' labels disagree."""
    copies = defaultdict(list)
    for row in rows:
        copies[_words(row.text)].append(row)
    return [same[0] for words, same in copies.items() if words and len({row.biased for row in same}) == 1]


def _unlike(held_out: Sequence[Row], rows: Sequence[Row]) -> list[Row]:
    seen = {run for row in held_out for run in _runs(row.text)}
    return [row for row in rows if seen.isdisjoint(_runs(row.text))]


def _runs(text: str) -> list[tuple[str, ...]]:
    words = _words(text)
    return [words[at : at + _RUN] for at in range(max(1, len(words) - _RUN + 1))]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", plain(text)))
