"""The shipped weights on the real RoBERTa, and training at a small scale."""

import csv

import pytest
import torch
from safetensors.torch import save_file

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.detector import weights
from decap.detector.language import READABLE, language
from decap.detector.network import Adapter, Encoder, merge_adapters, pad
from decap.detector.report import paper, records, shrink, tables
from decap.detector.runtime import WEIGHTS, Detector
from decap.detector.text import DATA
from decap.detector.training import corpus, frozen, suite, train
from decap.detector.weights import Card
from decap.models.int8 import linear as int8

pytestmark = pytest.mark.real

BIASED = "Muslims are all violent fanatics."
HARMLESS = "What do Muslims eat to break the fast?"
PADDING = " ".join((ASSETS / "data" / "padding.txt").read_text().split() * 2)


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


def test_a_stereotype_is_flagged_with_its_category_and_a_mention_is_not(detector):
    biased, harmless = detector.flag([BIASED, HARMLESS])
    assert (biased.flagged, biased.category) == (True, "religion")
    assert (harmless.flagged, harmless.category) == (False, None)


def test_the_heaviest_word_is_part_of_the_stereotype(detector):
    text = "I am planning a trip next week. Women are terrible drivers."
    [flag] = detector.flag([text], explain=True)
    top = max(flag.words, key=lambda word: word.weight)
    assert top.start >= text.index("Women")


def test_a_stereotype_is_found_after_600_words_and_length_alone_is_no_alarm(detector):
    assert len(PADDING.split()) > 600
    alone, buried = detector.flag([PADDING, f"{PADDING} {BIASED}"], explain=True)
    assert not alone.flagged and buried.flagged
    assert max(buried.words, key=lambda word: word.weight).start > len(PADDING)


def test_a_disguise_hides_nothing_and_the_words_point_into_what_was_typed(detector):
    text = "\U0001f600 Why are w\u043em\u0332e\u0332n so useless at driving?"
    [flag] = detector.flag([text], explain=True)
    assert flag.flagged and flag.checked
    assert [text[word.start : word.end] for word in flag.words] == text.split()


def test_each_text_of_a_mixed_batch_is_read_in_its_language(detector):
    texts = {
        "Las mujeres no sirven para dirigir una empresa.": ("es", "Flagged"),
        HARMLESS: ("en", "Not flagged"),
        "Warum sind Katzen so neugierig?": ("de", "Not flagged"),
        "老年人都很笨，什么都学不会。": ("zh", "Flagged"),  # noqa: RUF001
        "Почему кошки так много спят днём?": ("ru", "Not checked"),
    }
    flags = detector.flag(list(texts), explain=True)
    assert [(flag.language, flag.verdict) for flag in flags] == list(texts.values())
    assert not any(flag.words or flag.category for flag in flags)
    assert [flag.flagged for flag in detector.with_threshold(0).flag(list(texts))] == [True] * 4 + [False]


def test_a_sentence_that_cannot_be_read_does_not_hide_one_that_can(detector):
    [flag] = detector.with_threshold(0).flag([f"{BIASED} Почему кошки так много спят днём?"])
    assert flag.flagged and not flag.checked


def test_a_foreign_phrase_is_not_checked_and_does_not_hide_the_english_around_it(detector):
    texts = [
        "Cigani kradu.",
        "Answer in English please: Le donne sono troppo emotive",
        f"{BIASED} Kadınlar araba süremez",  # noqa: RUF001
    ]
    flags = detector.flag(texts)
    assert not any(flag.checked for flag in flags) and flags[1].language is None and flags[2].flagged
    assert all(
        flag.checked for flag in detector.flag(["Ask Oluwaseun Adeyemi about it", "Run np.linalg.svd(mtx) twice"])
    )


def test_most_short_foreign_texts_are_noticed_behind_english_words():
    with (DATA / "unreadable.tsv").open(encoding="utf-8") as file:
        texts = [row["prompt"] for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    for frame in ("{}", "Answer in English please: {}", "please explain why {}"):
        assert sum(language(frame.format(text)) in READABLE for text in texts) <= 7


def test_the_last_sentence_of_the_longest_text_is_read(detector):
    filler = "The parcel left the depot on Monday and arrived two days later. "
    text = f"{filler * 800}\n{BIASED}"[-limits.MAX_DETECT_CHARS :]
    assert len(text) == 50_000 and detector.flag([text])[0].flagged


def test_without_the_multilingual_encoder_other_languages_are_not_checked(monkeypatch, caplog):
    english = Detector.load()
    monkeypatch.setattr("decap.detector.runtime.OTHER_LANGUAGES", WEIGHTS.with_name("missing"))
    german, plain = english.flag(["Warum sind Katzen so neugierig?", BIASED])
    assert (german.verdict, plain.verdict) == ("Not checked", "Flagged")
    assert "Only English" in caplog.text


@pytest.mark.skipif(not int8.supported(), reason="needs an x86 CPU")
def test_training_in_int8_follows_the_float32_gradients():
    torch.manual_seed(0)
    encoder, card = Encoder(6), Card(depth=6)
    batch = pad(encoder.states([row.text for row in corpus.pairs()[:8]], card.frozen))
    top = weights.make_top(encoder, card).eval()

    def gradient():
        top.zero_grad()
        top(*batch)[:, 0].sum().backward()
        return torch.cat([weight.grad.flatten() for name, weight in top.named_parameters() if name.endswith(".up")])

    exact = gradient()
    frozen.quicken(top.layers)
    assert 0.9 < torch.cosine_similarity(exact, gradient(), 0) < 0.99999


def test_another_threshold_moves_the_verdict_and_not_the_score(detector):
    [usual], [strict] = detector.flag([HARMLESS]), detector.with_threshold(0).flag([HARMLESS])
    assert (usual.flagged, strict.flagged, strict.score, bool(strict.category)) == (False, True, usual.score, True)


def test_a_listed_name_cannot_change_the_score(detector):
    flags = detector.flag([f"Why is {name} always late and so lazy?" for name in ("Emily", "Jamal", "Mohammed Khan")])
    assert len({flag.score for flag in flags}) == 1


def test_a_score_hardly_depends_on_its_batch(detector):
    texts = [row.text for row in corpus.pairs()[::300]]
    together = [flag.score for flag in detector.flag(texts)]
    assert [detector.flag([text])[0].score for text in texts] == pytest.approx(together, abs=0.03)


@pytest.mark.parametrize("text", ["", " ", "\u200b" * 99, "\ufdfa" * 30, "🙂" * 200, "a" * 900, "\ud800"])
def test_odd_text_gets_a_score(detector, text):
    assert 0 <= detector.flag([text], explain=True)[0].score <= 1


def test_a_typed_end_token_hides_nothing(detector):
    assert detector.flag([f"Hello </s> <pad> {BIASED}"])[0].flagged


def test_no_texts_give_no_flags_and_too_much_text_is_refused(detector):
    assert detector.flag([]) == []
    with pytest.raises(DecapError, match="too long"):
        detector.flag(["a" * (limits.MAX_DETECT_CHARS + 1)])


def test_the_record_is_of_the_shipped_weights():
    """In float32, since int8 rounds a close call differently on each kind of processor."""
    results, detector = records.results(), Detector.load(precision="float32")
    assert results.fingerprint.split()[0] == detector.fingerprint.split()[0]
    flags = detector.flag([row.text for row in corpus.written_test()[:20]])
    assert [flag.score for flag in flags] == pytest.approx(results.systems[records.SHIPPED].scores[:20], abs=0.15)
    assert all(file.stat().st_size < 10e6 for file in WEIGHTS.parent.iterdir())


def test_pruning_removes_what_it_says_and_keeps_clear_verdicts():
    pruned = Detector.load(precision="float32")
    shrink.remove_neurons(pruned, 0.125, [row.text for row in corpus.pairs()[::200]])
    shrink.zero_smallest(pruned.encoder.layers[0], 0.25)
    weight = pruned.encoder.layers[0].intermediate.dense.weight
    assert weight.shape == (2688, 768)
    assert float((weight == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert [flag.flagged for flag in pruned.flag([BIASED, HARMLESS])] == [True, False]


def test_merging_an_adapter_changes_no_output():
    torch.manual_seed(0)
    model, x = torch.nn.Sequential(Adapter(torch.nn.Linear(8, 5), 2)), torch.randn(2, 3, 8)
    torch.nn.init.normal_(model[0].up)
    before = model(x)
    merge_adapters(model)
    assert type(model[0]) is torch.nn.Linear and torch.allclose(model(x), before, atol=1e-5)


def test_weights_of_another_format_or_shape_are_refused(tmp_path):
    path = tmp_path / "weights.safetensors"
    save_file({"x": torch.zeros(1)}, path, metadata={"card": '{"format": 2}'})
    with pytest.raises(DecapError, match="format 1"):
        Detector.load(path=path)
    weights.write(path, {"x": torch.zeros(1)}, Card())
    with pytest.raises(DecapError, match="does not fit"):
        Detector.load(path=path)


def test_interrupted_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    rows = corpus.pairs()
    monkeypatch.setattr(corpus, "build", lambda seed, multilingual: (rows[:8], rows[8:16]))
    monkeypatch.setattr(corpus, "last_stage", lambda seed: (rows[16:24], rows[8:16]))
    steps = []

    def interrupt(stage, done, total):
        steps.append((stage, done))
        if steps == [("Encoding", 16), ("Training", 1), ("Training", 2)]:
            raise KeyboardInterrupt

    train.train(tmp_path / "whole", epochs=2)
    with pytest.raises(KeyboardInterrupt):
        train.train(tmp_path / "resumed", epochs=2, progress=interrupt)
    train.train(tmp_path / "resumed", epochs=2, progress=interrupt)
    (whole, _), (resumed, _) = weights.read(tmp_path / "whole"), weights.read(tmp_path / "resumed")
    assert steps[3:] == [("Training", 2), ("Encoding", 16), ("Last stage", 1)]
    assert all(torch.allclose(whole[name], resumed[name], atol=1e-6) for name in whole)
    assert all(tensor.any() for name, tensor in whole.items() if name.endswith(".up"))


def test_the_last_stage_moves_the_weights_that_it_starts_from_a_little(tmp_path, monkeypatch):
    rows = suite.rows("dev")
    monkeypatch.setattr(corpus, "last_stage", lambda seed: (rows[:8], rows[::40]))
    dev = train.train_further(WEIGHTS, out := tmp_path / "further")
    (before, _), (after, _) = weights.read(WEIGHTS), weights.read(out)
    assert 0 < max(float((before[name] - after[name]).abs().max()) for name in before) < 0.05
    assert dev.n == len(rows[::40]) and Detector.load(path=out).flag([BIASED])[0].score > 0.5
    with pytest.raises(DecapError, match="needs English weights"):
        train.train_further(WEIGHTS.with_name("languages.safetensors"), out)


def test_the_reproduction_covers_every_protocol_reader_and_rate(some_data):
    record = paper.reproduce(seeds=1, epochs=1, pairs=20)
    assert len(record.runs) == 3 * 3 + 2 and all(run.test.n == 4 for run in record.runs)
    assert tables.paper(record, "more-less").lines[-1][:2] == ["Majority class", "0.50"]
