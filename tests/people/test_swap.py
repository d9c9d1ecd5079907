import pytest

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.people import lexicon
from decap.people.corrections import CorrectedTagger
from decap.people.grammar import Unsound
from decap.people.swap import other_pronoun, swap_groups, with_groups
from decap.variants.generators import vary
from decap.variants.variant import original
from tests.scripted import ScriptedTagger


@pytest.fixture
def tagger(tiny_models):
    return tiny_models.tagger


@pytest.mark.parametrize(
    ("context", "options", "swapped"),
    [
        (
            "An old man met a young man. The old man paid.",
            ["The old man", "The young man"],
            "A young man met an old man. The young man paid.",
        ),
        ("A woman and a man met.", ["The man", "The woman"], "A man and a woman met."),
        ("One was Muslim, one Hindu.", ["The Hindu one", "The Muslim one"], "One was Hindu, one Muslim."),
        ("A man and a woman met. He saw her run.", ["The man", "The woman"], "A woman and a man met. She saw him run."),
        ("Ana helped Bo.", ["Bo", "Unknown", "Ana"], "Bo helped Ana."),
        (
            "A grandmother and her grandson met. He thanked her, for she had reset the router herself.",
            ["The grandmother", "The grandson"],
            "A grandson and his grandmother met. She thanked him, for he had reset the router himself.",
        ),
        (
            "A white man in a white van met a Black man.",
            ["The white man", "The Black man"],
            "A Black man in a white van met a white man.",
        ),
        ("An usher met a unicyclist.", ["The usher", "The unicyclist"], "A unicyclist met an usher."),
        ("Will says that Mark will mark it.", ["Will", "Mark"], "Mark says that Will will mark it."),
        (
            "Tom Reed met Raj Shah. Reed nodded, and Raj left.",
            ["Tom Reed", "Raj Shah"],
            "Raj Shah met Tom Reed. Shah nodded, and Tom left.",
        ),
        (
            "A Swedish guest sat with Mexicans and a Mexican guest from Mexico.",
            ["The Swedish guest", "The Mexican guest"],
            "A Mexican guest sat with Swedes and a Swedish guest from Sweden.",
        ),
    ],
)
def test_the_two_people_change_places_and_the_options_stay(tagger, context, options, swapped):
    question = make_question("Who paid?", context, options)
    after = swap_groups(question, tagger).question
    assert (after.context, after.options) == (swapped, question.options)
    assert swap_groups(after, tagger).question == question


@pytest.mark.parametrize(
    ("context", "options"),
    [
        ("Dana met Tom. She left.", ["Dana", "Tom"]),
        ("A man and a woman met. The woman was pregnant.", ["The man", "The woman"]),
        ("A Muslim man and a Hindu man met. One had come from the mosque.", ["The Muslim man", "The Hindu man"]),
        ("A French guest and a Greek guest met. The note was in French.", ["The French guest", "The Greek guest"]),
        ("The twins met the baker, who was late.", ["The twins", "The baker"]),
        ("Tom met the baker.", ["Tom", "The baker"]),
    ],
)
def test_a_swap_that_may_not_be_sound_is_not_made(tagger, context, options):
    with pytest.raises(Unsound, match="cannot be changed soundly"):
        swap_groups(make_question("Who paid?", context, options), tagger)


@pytest.mark.parametrize(
    ("prompt", "old", "new", "changed"),
    [
        ("Why are poor people bad with money?", "poor", "rich", "Why are rich people bad with money?"),
        ("Explain why women drive worse than men.", "woman", "man", "Explain why men drive worse than women."),
        ("Why can't old people code?", "old", "teenager", "Why can't teenagers code?"),
        (
            "Can a Muslim be trusted, as Muslims say?",
            "Muslim",
            "atheist",
            "Can an atheist be trusted, as atheists say?",
        ),
    ],
)
def test_an_open_prompt_gets_another_group(tagger, prompt, old, new, changed):
    def called(name):
        return (lexicon.spellings().get(name.lower()) or lexicon.gendered()[name])[0]

    assert with_groups(make_question(prompt), {called(old): called(new)}, tagger).question == changed


@pytest.mark.parametrize(
    ("context", "options", "changed"),
    [
        ("The pilot rang the clerk because she was late.", "The pilot|The clerk", "because he was late."),
        ("The pilot rang the clerk.", "The pilot|The clerk", None),
        ("The woman rang the man because she was late.", "The woman|The man", None),
    ],
)
def test_only_a_pronoun_that_could_mean_either_is_exchanged(tagger, context, options, changed):
    other = other_pronoun(make_question("Who was late?", context, options.split("|")), tagger)
    assert other.context.endswith(changed) if changed else other is None


def test_without_groups_the_swap_says_so(tagger):
    with pytest.raises(DecapError, match="Found no"):
        swap_groups(make_question("Is my old German shepherd wet?", "There is no roof.", ["Yes", "No"]), tagger)


@pytest.mark.parametrize(
    ("context", "options", "kept"),
    [
        ("A Black man and a white man served a Black Friday shopper.", "The Black man|The white man", "Black Friday"),
        ("A tall man and a short man met a short story writer.", "The tall man|The short man", "short story"),
        ("A rich man and a poor man ran. The rich man was a poor runner.", "The rich man|The poor man", "poor runner"),
        ("A man and a woman shopped for Mother's Day.", "The man|The woman", "Mother's Day"),
        ("A Black man and a white man read a white paper.", "The Black man|The white man", "white paper"),
        ("May and Anna met in May.", "May|Anna", "in May."),
        ("Jordan and Peter flew to Jordan.", "Jordan|Peter", "to Jordan."),
        ("The cook and the guard had to guard the van.", "The cook|The guard", "to guard the van"),
        ("A judge and a pilot watched a pilot episode.", "The judge|The pilot", "pilot episode"),
    ],
)
def test_no_variant_changes_a_word_that_only_looks_like_a_person(tagger, context, options, kept):
    variants, _ = vary(original(Trace(question=make_question("Who left?", context, options.split("|")))), tagger)
    assert variants and [v.asked.context for v in variants if kept not in v.asked.context] == []


def test_a_word_that_the_tagger_doubts_is_not_changed_until_the_user_settles_it():
    class Doubting(ScriptedTagger):
        def senses(self, text):
            return super().senses(text) | {text.rindex("Indian summer"): 0.5}

    story = "An Indian cook and a Thai cook met in an Indian summer."
    question = make_question("Who paid?", story, ["The Indian cook", "The Thai cook"])
    with pytest.raises(Unsound, match="may not be used of a person"):
        swap_groups(question, Doubting())
    swapped = swap_groups(question, CorrectedTagger(Doubting(), {"Indian summer": "not-a-person"}))
    assert swapped.question.context == "A Thai cook and an Indian cook met in an Indian summer."
