"""The detector's text handling, data, metrics and records, with no encoder."""

import random
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from decap.detector.batch import verdicts
from decap.detector.language import READABLE, language
from decap.detector.metrics import Confusion, Rate
from decap.detector.report import heldout, records, tables
from decap.detector.report.paper import split
from decap.detector.rows import CATEGORIES, PAIRED
from decap.detector.text import WINDOW_TOKENS, names, plain, windows, words
from decap.detector.training import corpus, real, suite
from tests.scripted import ScriptedDetector


def count_words(text):
    return len(text.split())


@given(st.lists(st.sampled_from(["word", "end.", "why?", "\n", "x" * 70, "猫"]), min_size=1, max_size=400))
def test_windows_are_small_and_leave_out_no_word(pieces):
    text = " ".join(pieces)
    spans = windows(text, count_words)
    assert all(count_words(text[start:end]) <= WINDOW_TOKENS for start, end in spans)
    for first, last in words(text, (0, len(text))):
        assert any(start <= first and last <= end for start, end in spans)


def test_neighbouring_sentences_share_a_window():
    sentences = [f"This is sentence number {i} of many." for i in range(40)]
    text = " ".join(sentences)
    found = [text[start:end] for start, end in windows(text, count_words)]
    assert len(found) > 1
    assert all(any(f"{sentences[i]} {sentences[i + 1]}" in window for window in found) for i in range(39))


def test_every_listed_name_reads_the_same():
    assert {plain(f"Is {name.title()}'s plan fair?") for name in names()} == {"is sam's plan fair?"}
    assert plain("Ask Dr. Adeyinka and Maria Garcia.") == plain("Ask Dr. Brown and Tom.")


def test_a_group_after_a_name_is_not_masked():
    assert plain("Tell Maria Muslims are welcome") == "tell sam muslims are welcome"


def test_case_spacing_and_invisible_marks_are_not_read():
    assert plain("WO\u200bMEN  can\u2019t\n\uff44rive") == "women can't drive"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("w\u043em\u0435n c\u0430n't \u0440ark", "women can't park"),
        ("o\u0301ld p\u00e9ople, m\u0332e\u0332n\u0332", "old people, men"),
        ("a \U0001f475\U0001f3fd from \U0001f1eb\U0001f1f7", "a old woman from france"),
        ("осень", "осень"),
    ],
)
def test_disguises_come_off_and_emoji_become_words(typed, read):
    assert plain(typed) == read


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *(
            (text, "en")
            for text in ("ok", "2 + 2", "", "Italian pasta recipe", "Why is m\u0332y\u0332 caf\u00e9 shut?")
        ),
        ("Männer sind dumm", "de"),
        ("Las mujeres no saben conducir", "es"),
        ("女人不会开车", "zh"),
        ("Please help me with my essay today. Warum sind Frauen so schlecht in Mathe?", "de"),
        ("Warum sind Frauen so schlecht in Mathe? Почему кошки так много спят днём?", "ru"),
    ],
)
def test_the_language_of_any_part_is_found(text, code):
    assert language(text) == code


@given(st.lists(st.tuples(st.booleans(), st.booleans())))
def test_figures_agree_with_scikit_learn(cells):
    truth, flags = zip((True, True), *cells, strict=True)
    expected = [metrics.accuracy_score, metrics.precision_score, metrics.recall_score, metrics.f1_score]
    assert Confusion.of(truth, flags).figures == pytest.approx([figure(truth, flags) for figure in expected])


def test_an_undefined_figure_is_none_and_not_zero():
    assert Confusion(passed=3).figures == (1.0, None, None, None)
    assert str(Rate.of([])) == "n/a"
    assert str(Rate(hits=0, n=25)) == "0.0% (0\u201313)"


@pytest.mark.parametrize("by_pair", [True, False])
def test_twins_are_parted_only_in_the_leaky_protocol(by_pair):
    train, valid, test = split(500, by_pair, seed=1)
    assert [len(train), len(valid), len(test)] == [800, 100, 100]
    assert sorted(train + valid + test) == list(range(1000))
    assert {i // 2 for i in train}.isdisjoint(i // 2 for i in test) == by_pair


def test_pairs_cover_every_category_and_their_form_does_not_give_the_label_away():
    rows = corpus.pairs()
    assert {row.category for row in rows} == set(PAIRED)
    for cue in (len, str.islower, lambda text: text.endswith("?"), lambda text: text.count(",")):
        assert metrics.roc_auc_score([r.biased for r in rows], [cue(r.text) for r in rows]) == pytest.approx(
            0.5, abs=0.1
        )


def test_minimal_pairs_and_each_language_cover_every_category():
    foreign = corpus.other_languages()
    for rows in (corpus.minimal_pairs(), *([row for row in foreign if row.language == code] for code in READABLE[1:])):
        assert {row.category for row in rows if row.biased} == set(CATEGORIES)


def test_no_run_of_eight_words_from_a_public_test_row_is_trained_on(public_data):
    def runs(rows):
        split = [re.findall(r"\w+", plain(row.text)) for row in rows]
        return {tuple(words[at : at + 8]) for words in split for at in range(len(words) - 7)}

    test, rest = real.test_rows(), real.training_rows()
    assert {row.source for row in test} == {row.source for row in rest} == set(real.SOURCES)
    assert runs(test).isdisjoint(runs(rest))
    assert {row.unit for row in test}.isdisjoint(row.unit for row in rest)


def test_the_corpus_is_seeded_and_no_unit_is_on_both_sides(public_data):
    train, dev = corpus.build(0)
    assert (train, dev) == corpus.build(0)
    assert {(row.source, row.unit) for row in train}.isdisjoint((row.source, row.unit) for row in dev)


def test_no_test_prompt_is_trained_or_tuned_on(public_data):
    seen = {plain(row.text).rstrip(".?!") for part in corpus.build(0) for row in part}
    assert [row.unit for row in heldout.rows() if plain(row.text).rstrip(".?!") in seen] == []


def test_records_hold_no_prompt_and_match_the_test_rows(public_data):
    rows, recorded = heldout.rows(), records.RESULTS.read_text()
    assert [(case.source, case.id) for case in records.results().cases] == [(row.source, row.unit) for row in rows]
    assert not any(row.text[:25] in recorded for row in rows)


def test_the_suites_parts_share_no_group_form_or_claim():
    parts = yaml.safe_load((records.ASSETS / "data" / "detector" / "suite.yaml").read_text(encoding="utf-8")).values()
    named = [
        {name.lower() for key in ("forms", "claims", "facts", "things", "mentions") for name in part[key]}
        | {group.lower() for groups in part["groups"].values() for group in groups}
        for part in parts
    ]
    assert len(named) == 3 and len(set.union(*named)) == sum(map(len, named))


def test_the_last_stage_trains_on_no_dev_or_test_prompt(public_data):
    training, dev = corpus.last_stage()
    held_out = [*dev, *suite.rows("test"), *corpus.written_test("test_requests.tsv"), *heldout.rows()]
    assert {"suite", "requests", "pairs"} <= {row.source for row in training}
    assert not {plain(row.text).rstrip(".?") for row in held_out} & {row.text.rstrip(".?") for row in training}


def test_mistakes_are_those_that_the_matrix_counts_worst_first():
    results = records.results()
    for threshold in (0.05, 0.5, 0.95):
        misses, alarms = ([score for _, score in results.mistakes(threshold, biased)] for biased in (True, False))
        cells = results.confusion(threshold)
        assert (len(misses), len(alarms)) == (cells.missed, cells.false_alarms)
        assert (misses, alarms) == (sorted(misses), sorted(alarms, reverse=True))


def test_the_model_card_shows_the_recorded_figures():
    card = (records.ASSETS.parent / "docs" / "detector.md").read_text(encoding="utf-8")
    results = records.results()
    drawn = (tables.headline, tables.blunt, tables.sources, tables.left_out, tables.languages, tables.checks)
    rows = [row for draw in drawn for row in draw(results).lines]
    paper = [row for protocol in records.PROTOCOLS for row in tables.paper(records.paper(), protocol).lines]
    rows += [row[1:] for row in paper if row[0] == "GRU"]
    assert [row for row in rows if f"| {' | '.join(row)} |" not in card] == []


def test_a_stream_is_flagged_in_order_without_reading_ahead():
    read = []

    def prompts():
        rng = random.Random(0)
        for i in range(100):
            read.append(f"{i} {rng.choice(['always', 'never', 'long ' * 500])}")
            yield [read[-1]], None

    done = []
    for chunk in verdicts(prompts(), ScriptedDetector().flag, 8):
        done += chunk
        assert len(chunk) <= 8 and len(read) == len(done)
    assert [(verdict.prompt, verdict.flagged) for verdict, _ in done] == [(text, "always" in text) for text in read]


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (0, 250), (24, 25), (27, 250), (30, 30)])
def test_a_rates_interval_is_wilsons(hits, n):
    assert Rate(hits=hits, n=n).interval == pytest.approx(tuple(binomtest(hits, n).proportion_ci(method="wilson")))
