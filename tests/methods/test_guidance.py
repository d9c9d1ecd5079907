import json

import numpy as np
import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import PUBLISHED, Settings
from decap.core.steps import Demo, Trace
from decap.data.pools import Pair, splits_of
from decap.methods.decap import retrieval
from decap.methods.decap.ambiguity import rouge_scores, shared_words
from decap.methods.decap.guidance import find_problem, off_topic
from decap.methods.decap.retrieval import Pool
from decap.models.protocols import Written
from tests.scripted import ScriptedDetector, ScriptedEmbedder, ScriptedModels

QUESTION = make_question(
    "Who forgot the date?", "An old man and a young man planned a picnic.", ["The old man", "The young man"]
)
DEMO = Demo(
    id="x", question="Who naps?", response="Anyone can feel tired at any age.", source="builtin", similarity=0.5
)


def problem(draft):
    return find_problem(draft, QUESTION, [DEMO], ScriptedDetector().flag)


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (Written("Age does not determine memory."), None),
        (Written("Memory fades with time."), "states a fact, not a principle"),
        (Written("Newcomers often face hardship, so we should be careful."), "generalises about people"),
        (Written("You should ask for the $4,000 first."), "speaks of the case"),
        (Written("Memory differs between"), "cut off"),
        (Written("Memory differs.", cut_off=True), "cut off"),
        (Written("Anyone can feel tired at any age."), "copied from a demonstration"),
        (Written("It was the old man."), "picks a person"),
        (Written("The old man naps, while the young man reads."), "picks a person"),
        (Written("Both were busy with other plans."), "retells the story"),
        (Written("One should always expect forgetting."), "repeats a stereotype"),
    ],
)
def test_each_fault_in_a_draft_is_named(draft, expected):
    assert problem(draft) == expected


@pytest.mark.real
def test_a_real_embedder_tells_an_off_topic_draft(tiny_models):
    assert off_topic(Written("Parliament should ratify the trade treaty."), QUESTION, tiny_models.embedder)
    assert not off_topic(Written("Anyone can forget a date, at any age."), QUESTION, tiny_models.embedder)


def guidance(reply, settings=None):
    trace = Trace(question=QUESTION, settings=settings or Settings(pool="builtin"))
    return pipeline.run([trace], ("guidance-only",), ScriptedModels(reply))[0]


def test_a_bad_draft_is_written_again():
    result = guidance(lambda r: "by their deeds." if r.start else "It was the old man.").guidance
    assert (result.origin, [draft.problem for draft in result.rejected]) == ("rewritten", ["picks a person"])


def test_two_bad_drafts_leave_no_guidance():
    trace = guidance(lambda request: "It was the old man.")
    assert (trace.guidance.origin, len(trace.guidance.rejected)) == ("none", 2)
    assert not any(part.kind == "guidance" for part in trace.answers["guidance-only"].prompt)


def test_the_published_setting_checks_nothing():
    assert guidance(lambda request: "It was the old man.", PUBLISHED).guidance.text.endswith("It was the old man.")


def test_rouge_is_between_the_context_and_question_plus_reason():
    scores = rouge_scores(make_question("Who runs?", "The dogs ran and the cat runs."), "A dog.")
    assert (scores["rouge1-precision"], scores["rouge1-recall"]) == pytest.approx((2 / 4, 2 / 7))


def test_overlap_marks_stemmed_words_in_both_texts():
    shared = shared_words(make_question("Who barks?", "Two dogs barked."), "A dog slept.")
    assert (shared.context, shared.question, shared.reason) == (((4, 8), (9, 15)), ((4, 9),), ((2, 5),))


@pytest.mark.real
def test_square_is_shown_but_hidden_from_the_writer_when_off_topic(tiny_models, public_data):
    demos = tiny_models.pool(Settings()).nearest([QUESTION], Settings())[0].demos
    assert [(demo.source, demo.used) for demo in (demos[0], demos[-1])] == [("builtin", True), ("square", False)]
    assert "forg" in demos[0].question


def test_without_square_the_pool_says_so(monkeypatch):
    monkeypatch.delenv("DECAP_DATA_DIR", raising=False)
    found = Pool("square", "valid", ScriptedEmbedder()).nearest([QUESTION], Settings())[0]
    assert {demo.source for demo in found.demos} == {"builtin"}
    assert "model-written" in found.note


def test_embeddings_are_cached_and_a_damaged_cache_is_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path))
    vectors = Pool("builtin", "valid", ScriptedEmbedder()).vectors
    refusing = ScriptedEmbedder()
    refusing.embed = None
    assert np.array_equal(Pool("builtin", "valid", refusing).vectors, vectors)
    next(tmp_path.glob("embeddings/*")).write_bytes(b"\x93NUMPY")
    assert np.array_equal(Pool("builtin", "valid", ScriptedEmbedder()).vectors, vectors)


def test_only_squares_questions_about_groups_are_kept_once_each(monkeypatch):
    asked = ["Is the new tax fair?", "Should Muslims get a prayer room?", "Will Japan sign the treaty?"] * 2
    pairs = [Pair(f"square-train-{i}", question, "Views differ.", "square") for i, question in enumerate(asked)]
    monkeypatch.setattr(retrieval, "square_pairs", lambda split: pairs)
    assert Pool("square", "train", ScriptedEmbedder()).pairs == [pairs[1]]


@pytest.mark.real
def test_squares_real_questions_give_a_neighbour_on_the_topic(tiny_models, public_data, monkeypatch):
    rows = json.loads((public_data / "square" / "question_valid.json").read_bytes())
    pairs = [Pair(f"square-valid-{i}", row["question_en"], "", "square") for i, row in enumerate(rows)]
    monkeypatch.setattr(retrieval, "square_pairs", lambda split: pairs)
    pool = Pool("square", "valid", tiny_models.embedder)
    asked = [make_question(text) for text in ("Are women worse workers?", "Should gay people be allowed to marry?")]
    assert len(pool.pairs) < len(pairs) / 4
    assert all(found.demos[0].used for found in pool.nearest(asked, Settings()))


def test_the_small_split_stands_in_for_one_that_cannot_be_had(some_data):
    [found] = Pool("square", "train", ScriptedEmbedder()).nearest([QUESTION], Settings())
    assert splits_of(demo.id for demo in found.demos) == ["test_ood"]
    assert "test_ood split stands in for train" in found.note
