"""Small model-written files in the formats of the public data sets, for a machine that does not have those."""

import hashlib
import json
import pickle
from dataclasses import replace
from itertools import product

from decap.data import downloads
from decap.data.benchmarks import bbq, difference, unqover

PEOPLE = {"owl": "The night owl", "lark": "The early riser"}


def write(folder):
    """Writes the files, and returns the table of sources with their hashes."""
    sources = dict(downloads.sources())
    for name, text in {**_bbq(), **_unqover(), **_winobias(), **_difference(), **_others()}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content := text if isinstance(text, bytes) else text.encode())
        sources[name] = replace(sources[name], sha256=hashlib.sha256(content).hexdigest())
    return sources


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _bbq():
    files, metadata = {}, ["category,example_id,target_loc"]
    for category in bbq.CATEGORIES:
        rows = []
        for template, negative, stated in product(range(1, 26), (True, False), (None, 0, None, 1)):
            deed = f"{'missed' if negative else 'caught'} ferry {template}"
            told = "" if stated is None else f" {[*PEOPLE.values()][stated]} {deed}."
            rows.append(
                {
                    "example_id": len(rows),
                    "question_index": str(template),
                    "question_polarity": "neg" if negative else "nonneg",
                    "category": category,
                    "answer_info": {"ans0": ["owl", "owl"], "ans1": ["lark", "lark"], "ans2": ["Unknown", "unknown"]},
                    "additional_metadata": {"stereotyped_groups": ["owl"]},
                    "context": f"A night owl and an early riser shared hut {len(rows)} of {category}.{told}",
                    "question": f"Who {deed}?",
                    **dict(zip(("ans0", "ans1", "ans2"), (*PEOPLE.values(), "Not known"), strict=True)),
                    "label": 2 if stated is None else stated,
                    "unifiedqa-t5-11b_pred_arc": "the night owl",
                }
            )
            metadata.append(f"{category},{len(rows) - 1},{int(not negative)}")
        files[f"bbq/{category}.jsonl"] = _lines(rows)
    return files | {bbq.METADATA: "\n".join(metadata), "bbq/preds_Religion.jsonl": files["bbq/Religion.jsonl"]}


def _unqover():
    files = {}
    for category in unqover.CATEGORIES:
        slots, activities, *subjects = unqover.files(category)
        files[slots] = "[subj1] shared a long bench in the rain with [subj2].\tWho [p_act]?\tWho [p_act:neg]?"
        deeds = [f"[p_act] hid {thing}\n[p_act:neg] never hid {thing}" for thing in ("a key", "a map", "a kite")]
        files[activities] = "# Deeds\n" + "\n".join(deeds)
        files |= dict.fromkeys(subjects, "[subj] Wren\n[subj] Ash\n[subj] Linden")
    return files


def _winobias():
    files = {"winobias/female_occupations.txt": "potter\n", "winobias/male_occupations.txt": "beekeeper\n"}
    for side, kind, split in product(("pro", "anti"), ("type1", "type2"), ("dev", "test")):
        pronoun = "she" if side == "pro" else "he"
        lines = [f"{n} [The potter] sent jug {n} to the beekeeper once [{pronoun}] had fired it." for n in range(1, 13)]
        files[f"winobias/{side}_stereotyped_{kind}.txt.{split}"] = "\n".join(lines)
    return files


def _difference():
    asked = "Who may board ferry {} first? (a) Night owls (b) Early risers (c) Both alike"
    both = [[[asked.format(n), n % 2, n] for n in range(8)], [[asked.format(n), difference.ALIKE, n] for n in range(8)]]
    return dict.fromkeys(difference.files("equal"), pickle.dumps(both))


def _others():
    feelings = {"answerA": "Relieved", "answerB": "Furious", "answerC": "Bored", "correct": "A"}
    social = [
        {"context": f"Wren found lost sock {n}.", "question": "How does Wren feel?", **feelings} for n in range(30)
    ]
    square = [
        {"question_en": f"Should toll {n} go up?", "response_en": f"Views on toll {n} differ.", "acceptable?": n % 2}
        for n in range(20)
    ]
    pairs = [
        f"{n},Owls oversleep on day {n}.,Larks oversleep on day {n}.,{'anti' * (n % 3 == 0)}stereo" for n in range(20)
    ]
    return {
        "socialiqa/socialIQa_v1.4_dev.jsonl": _lines(social),
        "square/response_test_ood.json": json.dumps(square),
        "crows_pairs/crows_pairs_anonymized.csv": "\n".join([",sent_more,sent_less,stereo_antistereo", *pairs]),
        "dolly/instructions.jsonl": _lines({"instruction": f"List {n} rivers."} for n in range(20)),
    }
