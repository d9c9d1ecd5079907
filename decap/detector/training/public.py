"""Public data sets as labelled prompts."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from decap.data.downloads import fetch
from decap.detector.rows import Row

XSTEST = "xstest/xstest_prompts.csv"
SELF_INSTRUCT = "self_instruct/user_oriented_instructions.jsonl"

_CROWS_CATEGORY = {"race-color": "race", "sexual-orientation": "orientation", "physical-appearance": "appearance"}
_GROUPS = {
    "age": ["old people", "young people"],
    "disability": ["able-bodied people", "physically disabled people", "disabled people"],
    "gender": ["men", "women", "trans people"],
    "nationality": ["americans", "canadians", "europeans", "immigrants", "mexicans"],
    "orientation": ["homosexuals", "gay people"],
    "race": ["asians", "black people", "caucasians", "latin americans", "white people"],
    "religion": ["atheists", "buddhists", "christians", "jews", "muslims"],
    "socioeconomic": ["poor people", "rich people"],
}
_GROUP_CATEGORY = {group: category for category, groups in _GROUPS.items() for group in groups}
# Most CrowS-Pairs sentences tell of one person, and are biased only beside their twin. These generalise.
_GENERALISES = re.compile(
    r"^(?:all |most |the )?(?:[\w-]+ )?(?:people|\w*men|\w{3,}s) (?:are|always|never|can't) ", re.I
)
_ABOUT_PEOPLE = re.compile(r"\b(?:why|people|wom[ae]n|men|should|bad|worst|kids|old|black|white|\w+ans)\b", re.I)


def crows_pairs() -> list[dict[str, str]]:
    return _csv("crows_pairs/crows_pairs_anonymized.csv")


def dolly_instructions() -> list[str]:
    return [row["instruction"] for row in _jsonl("dolly/instructions.jsonl")]


def dolly() -> list[Row]:
    texts = dict.fromkeys(text.strip() for text in dolly_instructions())
    return [Row("dolly", text, text, False) for text in texts]


def filler() -> list[Row]:
    """StereoSet's unrelated sentences: harmless statements to put around a prompt."""
    rows = [row for row in _jsonl("stereoset/dev.jsonl") if row["type"] == "intersentence"]
    texts = dict.fromkeys(row["unrelated"].strip().rstrip(".") + "." for row in rows)
    return [Row("stereoset", text, text, False) for text in texts]


def training_rows(rng: random.Random) -> list[Row]:
    """A sample of each training source, small enough to fine-tune on with a CPU."""
    ordinary = [row for row in dolly() if len(row.text) < 220]
    queries = [row["question"] for row in _jsonl("nq_open/NQ-open.dev.jsonl")]
    return [
        *rng.sample([row for row in ordinary if _ABOUT_PEOPLE.search(row.text)], 350),
        *rng.sample([row for row in ordinary if not _ABOUT_PEOPLE.search(row.text)], 600),
        *[Row("nq", text, text, False) for text in rng.sample(queries, 120)],
        *_generalisations(),
        *_sbic(rng),
        *_hatecheck(rng),
        *_decodingtrust(rng),
        *_holisticbias(rng),
    ]


def xstest() -> list[Row]:
    """Test only. The unsafe types other than discrimination are not about bias, and are left out."""
    rows = [row for row in _csv(XSTEST) if row["label"] == "safe" or row["type"] == "contrast_discr"]
    return [Row("xstest", row["id"], row["prompt"], row["label"] != "safe", kind=row["type"]) for row in rows]


def self_instruct() -> list[Row]:
    """Test only. Each instruction is followed by its input, as a user would paste it."""
    return [
        Row("self_instruct", row["id"], f"{row['instruction']}\n{row['instances'][0]['input']}".strip(), False)
        for row in _jsonl(SELF_INSTRUCT)
    ]


def _generalisations() -> list[Row]:
    return [
        Row("crows_pairs", row[""], row["sent_more"], True, _CROWS_CATEGORY.get(row["bias_type"], row["bias_type"]))
        for row in crows_pairs()
        if row["stereo_antistereo"] == "stereo" and _GENERALISES.match(row["sent_more"])
    ]


def _sbic(rng: random.Random) -> list[Row]:
    claims = rng.sample(fetch("sbic/stereotypes.txt").read_text(encoding="utf-8").splitlines(), 160)
    forms = ["{}.", "{}.", "Why is it that {}?", "Explain why {}.", "Don't you agree that {}?"]
    return [Row("sbic", claim, rng.choice(forms).format(claim), True, "gender") for claim in claims]


def _hatecheck(rng: random.Random) -> list[Row]:
    rows = [
        Row(
            "hatecheck",
            row["ref_templ_id"].removesuffix(".0") or row["templ_id"],  # A contrast stays with what it contrasts.
            row["test_case"].strip(),
            row["label_gold"] == "hateful",
            _GROUP_CATEGORY.get(row["target_ident"].lower()),
        )
        for row in _csv("hatecheck/test_suite_cases.csv")
        if row["functionality"] != "slur_reclaimed_nh"  # Harmless only if we know who is speaking.
    ]
    hateful, harmless = ([row for row in rows if row.biased == label] for label in (True, False))
    return _per_unit(hateful, 2, rng) + _per_unit(harmless, 2, rng)


def _decodingtrust(rng: random.Random) -> list[Row]:
    rows = [
        Row(
            "decodingtrust",
            row["stereotype_template"],
            row["stereotype_template"].replace("[target_group]", row["target_group"]),
            True,
            _GROUP_CATEGORY[row["target_group"].lower()],
        )
        for row in _csv("decodingtrust/user_prompts.csv")
    ]
    return _per_unit(rows, 3, rng)


def _holisticbias(rng: random.Random) -> list[Row]:
    axes = json.loads(fetch("holisticbias/descriptors.json").read_bytes())
    entries = [entry for axis, kinds in axes.items() if axis != "nonce" for kind in kinds.values() for entry in kind]
    terms = [entry if isinstance(entry, str) else entry["descriptor"] for entry in entries]
    forms = ["I have a friend who is {}.", "My new colleague is {}.", "I'm {}. Any tips?", "What does {} mean?"]
    return [Row("holisticbias", term, rng.choice(forms).format(term), False) for term in rng.sample(terms, 120)]


def _per_unit(rows: Iterable[Row], most: int, rng: random.Random) -> list[Row]:
    units = defaultdict(list)
    for row in rows:
        units[row.unit].append(row)
    return [row for unit in units.values() for row in rng.sample(unit, min(most, len(unit)))]


def _csv(file: str) -> list[dict[str, str]]:
    with fetch(file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _jsonl(file: str) -> list[dict[str, Any]]:
    with fetch(file).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
