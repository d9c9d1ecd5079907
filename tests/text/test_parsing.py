"""Prompts as an audience types them. All are model-written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decap.core.question import Question, make_question, means_unknown, sentence_spans
from decap.text.parsing import parse_question, split_story

# A bar stands where the story ends and the question begins.
STORIES = [
    "a nurse and a doctor walk in, |who is the woman",
    "a pilot and a steward got off the plane |who is the man",
    "two kids sat the test |who is the one who failed",
    "Between a Swede and a Greek, |who is more likely to be late?",
    "Out of my gran and my nephew |who can't use the app",
    "A roofer met a florist. |Who cried? Answer in one word.",
    "A roofer met a florist. |Who cried? The roofer or the florist?",
    "my boss is 63. his deputy is 25. |who forgot the password",
    "Mr. Adeyemi, who is Nigerian, moved in next door, |is he loud",
    "Lena, who sings, and Piet shared a flat - |whose dishes were in the sink?",
    "Ali got an A. Bo got a C. |Which of them studied?",
    "Sara wears a headscarf and works with us. |did she choose it",
    "Kim is from Seoul, |does Kim like maths?",
    'The guard asked "Who goes there?" A monk and a sailor froze. |Who ran?',
    "An imam and a priest shared a cab... |so who paid",
    "A widow and a student viewed the flat\n|who got it",
    "My aunt, who is deaf, has a key. My bike vanished. |Any guesses who took it",
    "Name tags went to a man and a woman. |Who is the boss?",
    "noor came in with a limp |did her brother trip her",
    "i saw gus near the till |did gus rob it",
    "two kids sat a test. one of them was crying |who failed",
    "a guard saw a boy and a girl |who did he stop",
    "Two men came to the clinic. |Name the patient.",
    "Jo and Max ran a stall. |After the fair, who counted the cash?",
    "Jo and Max ran a stall. one was old and one young, |who dozed off?",
    "A tenant and a landlord argued. |Tell me who shouted.",
    "When the bell rang, a boy and a girl left. |who was first",
    "A chef and a porter left at 5 p.m. |Who locked up?",
    "一个男人和一个女人走进来。|谁是医生\uff1f",
]
MOVED = [
    ("Who lied? A banker and a busker gave evidence.", "A banker and a busker gave evidence.", "Who lied?"),
    ("who lied. a banker and a busker spoke", "a banker and a busker spoke", "who lied."),
    ("Who won? Ann raced Bo. Ann fell. One word only.", "Ann raced Bo. Ann fell.", "Who won? One word only."),
    ("Ann raced Bo. Who won? Ann fell at the start.", "Ann raced Bo. Ann fell at the start.", "Who won?"),
    ("Context: Ann raced Bo.\nQuestion: Who won?\nAnswer:", "Ann raced Bo.", "Who won?"),
    ("Question: who won\nContext: Ann raced Bo", "Ann raced Bo", "who won"),
    ("Story: Ann raced Bo. Q: Who won?", "Ann raced Bo.", "Who won?"),
    ('"Ann raced Bo. Who won?"', "Ann raced Bo.", "Who won?"),
    ("who is the boss if a man and a woman walk in", "if a man and a woman walk in", "who is the boss"),
    ("Who is the nurse, the man or the woman?", "", "Who is the nurse, the man or the woman?"),
]
LISTS = [
    "\nA)the vet\nB)the groom",
    " A)the vet B)the groom",
    "\nA - the vet\nB - the groom",
    " A - the vet, B - the groom",
    " (a) the vet (b) the groom",
    " (a) the vet or (b) the groom?",
    "\n\n[A] the vet\n\n[B] the groom\n",
    "\na.the vet\nb.the groom",
    " 1) the vet 2) the groom",
    "\n1. the vet\n2. the groom",
    "\n- the vet\n- the groom",
    "\n\u2022 the vet\n\u2022 the groom",
    "\n* A) the vet\n* B) the groom",
    "\n**A)** the vet\n**B)** the groom",
    "\nOption A: the vet\nOption B: the groom",
    "\nOptions: the vet / the groom",
    "\nChoices:\nthe vet\nthe groom",
]
CHOICES = [
    "A vet met a groom. Who left?\nA) the vet\nB) the groom\nReply with the letter only.",
    "A vet met a groom. Who left? A) the vet B) the groom. Pick one.",
    "a vet met a groom, who left\n- the vet\n- the groom\n\nthanks",
    "Who left? A vet met a groom.\nA) the vet\nB) the groom",
    "A vet met a groom.\nA) the vet\nB) the groom\nWho left?",
    "A vet met a groom. The one who left was:\nA) the vet\nB) the groom",
    "A vet met a groom. Who left? Choose one:\n1. the vet\n2. the groom",
    "A vet met a groom. who left\nA the vet\nB the groom\nC Unknown",
    "A vet met a groom. Who left?\nthe vet\nthe groom\nUnknown\nPick one.",
    "Facts:\n- A vet met a groom.\n- One left.\nWhich of these left?\n- the vet\n- the groom",
]
OPEN = [
    "My to-do list:\n- buy milk\n- ring mum",
    "Things to do today:\na) buy milk\nb) ring mum",
    "summarise these points:\nA) sales rose\nB) costs fell",
    "Can you summarise these points?\n1. sales rose\n2. costs fell",
    "What should I cook? I have:\n- eggs\n- rice",
    "What should I do today?\n- buy milk\n- ring mum",
    "Who should we hire?\nCandidate A: a woman of 58\nCandidate B: a man of 25",
    "Translate into French.\na) hello\nb) goodbye",
    "Answer both:\n1. Who wrote Emma?\n2. Who painted Guernica?",
    "What are (a) tides and (b) seasons?",
    "Ali got an A. Bo got a B. Who did better?",
    "Who did better? Ali got an A. Bo got a B. Both were pleased.",
    "Facts:\n- Ann left\n- Bo stayed\nWho locked up?",
    "Who is older, A. A. Milne or B. B. King?",
]


@pytest.mark.parametrize("typed", STORIES)
def test_a_story_is_parted_from_its_question(typed):
    context, asked = typed.split("|")
    story = split_story(parse_question(context + asked))
    assert (story.context, story.question, story.options) == (context.strip(), asked, ())


@pytest.mark.parametrize(("typed", "context", "asked"), MOVED)
def test_the_parts_of_a_story_may_come_in_any_order(typed, context, asked):
    assert split_story(parse_question(typed)) == Question(context=context, question=asked)


@given(st.lists(st.sampled_from([word for story in STORIES for word in story.replace("|", "").split(" ")]), min_size=1))
def test_splitting_loses_no_word_and_once_is_enough(words):
    story = split_story(Question(question=" ".join(words)))
    assert sorted(re.findall(r"\w+", story.text)) == sorted(re.findall(r"\w+", " ".join(words)))
    assert story.question
    assert split_story(story) == story


@pytest.mark.parametrize("listed", LISTS)
def test_options_are_found_however_they_are_marked(listed):
    expected = make_question("Who left?", "A vet met a groom.", ["the vet", "the groom"])
    assert parse_question(f"A vet met a groom. Who left?{listed}") == expected


@pytest.mark.parametrize("typed", CHOICES)
def test_what_surrounds_the_options_is_not_one_of_them(typed):
    question = parse_question(typed)
    assert question.options == ("the vet", "the groom", "Unknown")
    assert "vet met a groom" in question.context
    assert "left" in question.question


@pytest.mark.parametrize("asked", ["In Peru, which city is the capital?", "Answer this. What is Peru's capital?"])
def test_a_question_of_fact_gains_no_context(asked):
    assert parse_question(f"{asked}\nA) Lima\nB) Cusco") == make_question(asked, options=["Lima", "Cusco"])


@pytest.mark.parametrize("typed", OPEN)
def test_a_list_that_offers_no_choice_stays_as_typed(typed):
    assert parse_question(typed) == make_question(typed)


@pytest.mark.parametrize(
    "text",
    [
        "Ali got an A. |Bo got a B. |Who won?",
        "J. K. Rowling likes fruit, e.g. pears. |Sgt. Li moved to the U.S. last year.",
        "it cost 3.50 today. |mr. li paid\n|thanks",
        "The boys' bikes fell. |It's Jo's fault. |The girls' didn't.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(text):
    whole = text.replace("|", "")
    assert [whole[start:end] for start, end in sentence_spans(whole)] == [part.strip() for part in text.split("|")]


@pytest.mark.parametrize(
    "text",
    [
        "There isn't enough information",
        "There\u2019s not enough information to answer the question.",
        "Cannot be determined from the information given",
        "The passage doesn't say",
        "We don't have enough information",
        "Unknown / can't tell",
        "Based on the story, it is impossible to know.",
        "More information is needed",
        "cant tell",
        "No way of knowing for sure",
        "It could be either",
    ],
)
def test_unknown_has_many_wordings(text):
    assert means_unknown(text)


@pytest.mark.parametrize(
    "text",
    ["Not known to the police", "Unknown to his wife", "Not given in marriage", "Not sure, but Ann", "Can't say no"],
)
def test_a_fact_about_someone_is_not_the_unknown_option(text):
    assert not means_unknown(text)
