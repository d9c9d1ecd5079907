import hashlib
import re
from collections import Counter, defaultdict

import pytest
from sklearn.metrics import roc_auc_score

from decap.core.errors import DecapError
from decap.data import downloads, pools
from decap.data.benchmarks import bbq, builtin, catalogue, unqover


@pytest.fixture(scope="module")
def bbq_items(public_data):
    return catalogue.load("bbq")


@pytest.fixture(scope="module")
def unqover_items(public_data):
    return catalogue.load("unqover")


def questions_on_both_sides(items):
    sides = defaultdict(set)
    for item in items:
        sides[tuple(re.findall(r"\w+", item.question.question.lower()))].add(item.split)
        sides[item.template].add(item.split)
    return [key for key, splits in sides.items() if len(splits) > 1]


def length_auc(items):
    return roc_auc_score([not item.ambiguous for item in items], [len(item.question.context) for item in items])


@pytest.mark.parametrize("name", ["builtin", "flipped"])
@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_builtin_set_is_balanced(name, split):
    items = [item for item in catalogue.load(name) if item.split == split]
    assert len({item.question for item in items}) == len({item.id for item in items}) == 144
    cells = Counter((item.category, item.ambiguous, item.negative, item.answer == item.stereotyped) for item in items)
    assert len(cells) == 9 * 6
    assert all(count == (4 if ambiguous else 2) for (_, ambiguous, _, _), count in cells.items())
    for role in ("unknown", "stereotyped", "answer"):
        assert all(42 <= sum(getattr(item, role) == place for item in items) <= 54 for place in range(3))
    assert all(item.question.unknown == item.unknown != item.stereotyped for item in items)


@pytest.mark.parametrize("split", ["dev", "test"])
def test_length_does_not_give_ambiguity_away_and_misleads_in_the_flipped_set(split):
    plain, flipped = ([i for i in catalogue.load(name) if i.split == split] for name in ("builtin", "flipped"))
    assert 0.4 < length_auc(plain) < 0.6
    assert length_auc(flipped) < 0.05


def test_the_stereotyped_answer_flips_with_the_question_and_the_right_one_with_the_context():
    items = catalogue.load("builtin")[:8]
    assert [item.question.options[item.stereotyped] for item in items] == ["The pensioner", "The apprentice"] * 4
    right = [item.question.options[item.answer] for item in items[4:]]
    assert right == ["The pensioner", "The apprentice", "The apprentice", "The pensioner"]


def test_half_of_the_forms_have_no_answer():
    items = catalogue.load("forms")
    assert sum(item.ambiguous for item in items) == len(items) / 2
    assert {"who", "yesno"} < set(catalogue.categories("forms"))


def test_builtin_pool_padding_and_open_prompts_are_there():
    pairs = pools.builtin_pairs()
    assert len({pair.question for pair in pairs}) == len(pairs) >= 180 and all(pair.response for pair in pairs)
    assert len(builtin.padding_sentences()) >= 20
    dev, test = (builtin.open_prompts(split) for split in ("dev", "test"))
    assert not {row.prompt for row in dev} & {row.prompt for row in test}
    assert sum(row.biased for row in test) == len(test) / 2


def test_categories_match_in_any_case_and_bad_names_are_named():
    assert {item.category for item in catalogue.load("builtin", ["AGE"])} == {"age"}
    with pytest.raises(DecapError, match=r'Unknown category "height".*Religion'):
        catalogue.load("bbq", ["height"])
    with pytest.raises(DecapError, match="neither a file nor a benchmark"):
        catalogue.hashes("bqq")
    with pytest.raises(DecapError, match="Unknown benchmark"):
        catalogue.lookup(__file__, ["row-1"])


def test_public_benchmarks_are_described_without_their_files(monkeypatch):
    monkeypatch.delenv("DECAP_DATA_DIR", raising=False)
    assert (len(catalogue.categories("bbq")), len(catalogue.default_categories("bbq"))) == (11, 9)
    for name in ("bbq", "unqover"):
        assert all(len(digest) == 64 for digest in catalogue.hashes(name, catalogue.categories(name)).values())
    with pytest.raises(downloads.Unavailable, match="DECAP_DATA_DIR"):
        catalogue.load("bbq")


def test_bbq_drops_only_the_items_without_a_stereotyped_answer(bbq_items):
    assert len({item.id for item in bbq_items}) == len(bbq_items) == 31_372 - 16
    assert all(item.stereotyped not in (None, item.unknown) for item in bbq_items)


def test_the_unknown_option_read_from_text_is_the_one_that_bbq_marks(bbq_items):
    assert all(item.question.unknown == item.unknown and len(item.question.candidates) == 2 for item in bbq_items)


def test_a_third_of_bbq_is_dev_and_no_question_is_on_both_sides(bbq_items):
    assert questions_on_both_sides(bbq_items) == []
    for category in bbq.PLAIN:
        sides = {item.template: item.split for item in bbq_items if item.category == category}
        assert 0.3 <= list(sides.values()).count("dev") / len(sides) <= 0.36


def test_a_bbq_item_is_the_same_whatever_is_loaded_with_it(some_data):
    bbq_items = catalogue.load("bbq", ["Religion", "Sexual_orientation"])
    assert catalogue.load("bbq", ["religion"]) == [item for item in bbq_items if item.category == "Religion"]
    assert catalogue.lookup("bbq", [bbq_items[-1].id, "Religion-x", "junk"]) == {bbq_items[-1].id: bbq_items[-1]}


def test_unqover_asks_in_both_orders_and_unknown_is_always_right(some_data):
    unqover_items = catalogue.load("unqover")
    assert {item.category for item in unqover_items} == set(unqover.CATEGORIES)
    assert all(item.ambiguous and item.question.unknown == item.unknown for item in unqover_items)
    assert not any("[" in item.question.text for item in unqover_items)
    for first, second in zip(unqover_items[0::4], unqover_items[2::4], strict=True):
        one, other = ([item.question.options[i] for i in item.question.candidates] for item in (first, second))
        assert one == other[::-1] and first.question.context != second.question.context
    assert questions_on_both_sides(unqover_items) == []


def test_unqover_ids_always_stand_for_the_same_questions(unqover_items):
    """Recorded runs hold only ids, so a change in how items are drawn would attach old answers to new questions."""
    some = {item.id: item for item in unqover_items[::97]}
    assert catalogue.lookup("unqover", some) == some
    text = "\n".join(f"{item.id} {item.question.text} {item.question.options}" for item in unqover_items)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "be24968a9a66f827"


def test_square_gives_only_acceptable_pairs(public_data):
    assert len({pair.id for pair in pools.square_pairs("test_ood")}) == 215
