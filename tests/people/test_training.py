"""The tagger's training texts, and its training at a small scale."""

import re

import pytest

from decap.models.protocols import Entity
from decap.models.tagging import WORD, TrainedTagger
from scripts.tagger import senses, written
from scripts.tagger.__main__ import train
from scripts.tagger.examples import labelled
from scripts.tagger.markup import parse


def test_the_markup_gives_spans_glue_and_only_a_pronouns_verbs():
    text, spans = parse("[Ann] ~works{ and is [54|age]}. She ~pays.")
    assert text == "Ann works and is 54. She pays."
    assert [(text[span.start : span.end], span.kind) for span in spans] == [
        *(("Ann", "name"), ("and", "glue"), ("is", "glue"), ("54", "age"), ("She", "pronoun"), ("pays", "verb"))
    ]


def test_every_line_fills_and_parses_and_three_in_ten_are_in_lower_case():
    fillers = {slot: ["plain"] for slot in ("phrase", "word", "sentence", "calling")}
    examples = list(written.examples(2, fillers, seed=0))
    assert [text for text, _ in examples if re.search(r"\$[a-z]|~|\|[a-z ]+[\]>]", text)] == []
    assert all(len(WORD.findall(text)) == len(labels) for text, labels in examples)
    assert sum(text.islower() for text, _ in examples) > 0.3 * len(examples)


@pytest.mark.real
def test_training_writes_weights_that_have_learnt_their_texts(tmp_path):
    texts = ["Hire [Ann Lee] now.", "A [Sikh|religion] cook.", "The van is late."]
    train([labelled(*parse(text)) for text in texts], tmp_path / "weights", epochs=40, seed=0)
    [found] = TrainedTagger(tmp_path / "weights").tag(["Hire Ann Lee now."])
    assert [span._replace(score=1.0) for span in found if span.score > 0.5] == [Entity(5, 12, "name")]


def test_the_lines_of_senses_fill_and_label_only_their_marked_words():
    examples = list(senses.written(senses.lines(), 1, seed=0))
    assert [text for text, _ in examples if re.search(r"\$[a-z]|[\[\]{}]", text)] == []
    [(text, labels)] = senses.written(["A [French] cook's {French} doors."], 1, seed=0)
    assert {(at, label) for at, [label] in enumerate(labels) if label >= 0} == {(1, 1), (4, 0)}, text
