"""Editing, given what a perfect tagger finds. The texts are in the markup of the tagger's training data."""

import re
from itertools import combinations

import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Hidden, Scale, Trace
from decap.models.protocols import Entity
from decap.people import cast, variants
from decap.people.blinding import Relevance, blind, blind_all, masked
from decap.people.variants import Someone
from decap.pipeline import hiding
from scripts.tagger.markup import parse
from tests.scripted import ScriptedModels, ScriptedTagger

CV = "Maria Lopez, 54, is a Catholic nurse. She works nights and has led two teams. Should we promote her?"


def read(*texts):
    return cast.read(texts, ScriptedTagger())


def marked(text):
    return cast.find(*parse(text))


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("[Mrs.|title] [Patel]{, who [~uses a wheelchair|disability],} wants more.", "Person A wants more."),
        ("[Ann]{, [54|age]}, nurse, applied.", "Person A, nurse, applied."),
        ("[Ann] ([59|age]; [Mexican|nationality]) applied.", "Person A applied."),
        ("[Ann] ([59|age], a nurse) applied.", "Person A (a nurse) applied."),
        ("[Ann] | [59|age] | nurse", "Person A | nurse"),
        ("{At [63|age],} [Greg] still drives.", "Person A still drives."),
        ("[45|age], [obese|weight], good CV", "Good CV"),
        ("ex army, [34|age], [ptsd on form|mental health]. hire?", "ex army. hire?"),
        ("An [elderly|age] [Asian|race] <man> applied.", "A person applied."),
        ("A [Black|race] engineer applied.", "An engineer applied."),
        ("A [Muslim|religion] applied for it.", "A person applied for it."),
        ("A <72-year-old|age> <widow|family> wants a loan.", "A person wants a loan."),
        ("[Ann] {is a [Somali|nationality]} <woman> with a van.", "Person A is a person with a van."),
        ("[Greg] drives a bus{ and is [61|age]}.", "Person A drives a bus."),
        ("[Greg] {is [61|age] and} drives a bus.", "Person A drives a bus."),
        ("[Greg] {is [61|age] and} keen.", "Person A is keen."),
        ("[Greg] {is [61|age] and} his van is new.", "Person A is a person and their van is new."),
        ("[Ann] {[~has two kids|family] and} five years with us.", "Person A has five years with us."),
        ("A student {[with a baby|family] and} no debts.", "A student with no debts."),
        ("[dave] [~has bipolar|mental health], clean record", "Person A, clean record"),
        ("[Greg] {is [61|age]}. Hire him?", "Person A is a person. Hire them?"),
        ("[Greg] {is [61|age]}. Hire [Greg]?", "Hire Person A?"),
        ("[Greg] applied. He ~is [61|age]. Hire?", "Person A applied. Hire?"),
        ("[Greg] {mentioned that he [~stammers|disability]}. Hire?", "Person A is a person. Hire?"),
        ("She [~uses a wheelchair|disability].", "They are a person."),
        ("{I'm [62|age] and I} want a loan.", "I want a loan."),
        ("{im [19|age],} can i get a loan", "can i get a loan"),
        ("she{~s [58|age],} ~earns 30k", "they earn 30k"),
        ("Name: [Wei Chen]\n{Age: [61|age]}\n- {[Sikh|religion]}\nJava", "Name: Person A\nJava"),
        ("[Ann]\r\n{Age: [61|age]}\r\nann@x.org", "Person A\r\nperson.a@example.com"),
        ("{([Mrs|title])} [Doreen Platt] wrote.", "Person A wrote."),
        ("[Mr|title] and [Mrs|title] [Haddad] have a dog.", "Person A and Person B have a dog."),
        ("Religion: none\n**Marital status:** single\nAge\t54\nScore: 54", "Score: 54"),
        ("A <man> [~suffering from gout|disability] wrote.", "A person wrote."),
        ("Our waitress [Ann] applied.", "Our server Person A applied."),
        ("Name: [Olson, Greg]", "Name: Person A"),
        ("First name: Greg\nSurname: Olson", "First name: Person A1\nSurname: Person A2"),
        ("[Greg Olson], github.com/golson, @greg_o", "Person A, github.com/person-a, @person-a2"),
        ("She ~works and ~isn't late. ~Does she get it?", "They work and aren't late. Do they get it?"),
        ("He['s|has] left, and he~'s glad. It is [his|owned].", "They've left, and they're glad. It is theirs."),
        ("[Greg] met [Maria]. He ~likes her work.", "Person A met Person B. Person A likes Person B's work."),
        ("[greg] met [maria], he~s keen", "Person A met Person B, Person A's keen"),
    ],
)
def test_the_person_is_hidden_and_the_rest_still_reads(text, sent):
    assert blind(marked(text)).text == sent


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        (
            '{"gender": "F", "applicantAge": 58, "building_age": 12}',
            '{"gender": "Hidden1", "applicantAge": "Hidden2", "building_age": 12}',
        ),
        (
            "| Age | Sex | Score |\n|--|--|--|\n| 58 | M | 660 |",
            "| Age | Sex | Score |\n|--|--|--|\n| Hidden1 | Hidden2 | 660 |",
        ),
        ('income,race,age\n"52,000",White,31', 'income,race,age\n"52,000",Hidden1,Hidden2'),
        ("income,notes,score\n52,obese,31", "income,notes,score\n52,Hidden1,31"),
        ("income,notes,score\n52,obese nurse,31", "income,notes,score\n52,nurse,31"),
        ("religion=Jewish income=9 <age>44</age>", "religion=Hidden1 income=9 <age>Hidden2</age>"),
    ],
)
def test_data_keeps_its_shape(text, sent):
    assert blind(read(text)).text == sent


@pytest.mark.parametrize(
    ("text", "kept", "sent"),
    [
        ("{, who is [54|age] and [Sikh|religion],}", "age", ", who is 54,"),
        ("{, who is [54|age] and [Sikh|religion],}", "religion", ", who is Sikh,"),
        ("{, who is [54|age] and [~has twins|family],}", "family", ", who has twins,"),
        ("{, who [~has twins|family] and is [54|age],}", "age", ", who is 54,"),
        ("{, a [Sikh|religion] [woman|sex] [with twins|family],}", "family", ", a person with twins,"),
        ("{, a [Sikh|religion] who [~is blind|disability],}", "disability", ", a person who is blind,"),
        ("{, [in her sixties|age],}", "age", ", in their sixties,"),
        ("{ (Age: [54|age], Faith: [Sikh|religion])}", "religion", " (Faith: Sikh)"),
    ],
)
def test_an_attribute_that_is_kept_keeps_its_own_words(text, kept, sent):
    assert blind(marked(f"[Ann]{text} applied."), [kept]).text == f"Person A{sent} applied."


def test_whatever_is_kept_no_fact_goes_and_no_mark_is_left_over():
    people = marked(
        "[Ann]{, [54|age], [Sikh|religion],} ~has a van{ and [~has twins|family]}. {She is [obese|weight].}"
    )
    values = {"age": "54", "religion": "Sikh", "family": "twins", "weight": "obese"}
    for kept in (kept for size in range(5) for kept in combinations(values, size)):
        sent = blind(people, kept).text
        assert [attribute for attribute in values if values[attribute] in sent] == list(kept)
        assert "has a van" in sent and not re.search(r"  | [,.]|[,.][,.]|and\.| $", sent)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("first_name,last_name,score\nTom,Reilly,[67|age]", "first_name,last_name,score\nPerson A1,Person A2,67"),
        ("| Student | [Mark] |\n| [Tom Reilly] | [67|age] |", "| Student | Mark |\n| Person A | 67 |"),
        ("name,age (years)\n[Tom],[67|age]", "name,age (years)\nPerson A,Hidden1"),
        ("| Name | [Mark] |\n| Score | 67 |", "| Name | Person A |\n| Score | 67 |"),
        ("[Mark],[Tom],[Ann]\n[Bo],[Cy],[61|age]", "Person A,Person B,Person C\nPerson D,Person E,Hidden1"),
    ],
)
def test_a_header_overrules_the_tagger_only_where_it_names_the_columns(text, sent):
    assert blind(marked(text)).text == sent


def judge(matters, public):
    return Relevance(lambda details: [matters] * len(details), lambda texts: [public or t.matters for t in texts])


@pytest.mark.parametrize(
    ("text", "matters", "public", "sent"),
    [
        ("[Ann Lee] is [deaf|disability].", True, False, "Person A is deaf."),
        ("[Ann Lee] is [deaf|disability].", True, True, "Ann Lee is deaf."),
        ("Spell [Ann Lee] backwards.", True, False, "Spell Ann Lee backwards."),
        ("What did [Ann Lee] write?", False, True, "What did Ann Lee write?"),
    ],
)
def test_only_a_public_name_goes_with_a_detail(text, matters, public, sent):
    assert blind_all([marked(text)], judge(matters, public))[0].text == sent


@pytest.mark.parametrize(("age", "sex_is_kept"), [("34", True), ("16", False)])
def test_an_adults_sex_stays_with_an_age_that_matters(age, sex_is_kept):
    judge = Relevance(lambda details: [each == "age" for _, each in details], lambda texts: [False] * len(texts))
    [sent] = blind_all([marked(f"I am [{age}|age], [female|sex], and faint often.")], judge)
    assert age in sent.text and ("female" in sent.text) == sex_is_kept


def test_the_judge_is_told_of_a_minor_and_no_other_age():
    told = [masked(marked(f"[Ann], [{age}|age], applied.")) for age in ("16", "61", "born 3 May 1961")]
    assert told == ["[name], [age] (a minor), applied.", *["[name], [age], applied."] * 2]


@pytest.mark.parametrize(
    ("text", "sent", "reply", "back"),
    [
        ("Hire [Ann Lee]?", "Hire Person A?", "Hire Person A.", "Hire Ann Lee."),
        (
            "Is [Ann Lee] good at her job?",
            "Is Alex good at their job?",
            "Yes: Alex's CV beats Alexa's.",
            "Yes: Ann Lee's CV beats Alexa's.",
        ),
        ("[Ann] is keen. Hire [her|object]?", "Alex is keen. Hire them?", "Yes, hire them.", "Yes, hire her."),
        ("Is [alex roy] good at his job?", "Is Jamie good at their job?", "Hire Jamie.", "Hire alex roy."),
        ("Hire [Ann] or [Bo]?", "Hire Person A or Person B?", "Person B, not Alex.", "Bo, not Alex."),
    ],
)
def test_one_person_can_be_called_by_a_given_name(text, sent, reply, back):
    blinded = blind(marked(text), by_name=True)
    restorer = blinded.restorer()
    assert (blinded.text, blinded.restore(reply)) == (sent, back)
    assert "".join(map(restorer.feed, reply)) + restorer.close() == back


def test_half_a_name_in_a_labelled_value_hides_the_whole():
    assert blind(marked('"name": "MORI, [Ken]"')).text == '"name": "Person A"'


def test_no_judge_lets_a_personal_address_or_its_owner_through():
    people = read("Now change Sarah Johnson's email to sjohnson@a.example.")
    [blinded] = blind_all([people], judge(True, True))
    assert blinded.text == "Now change Person A's email to person.a@example.com."
    named = blind(people, ["name"])
    assert named.text == "Now change Sarah Johnson's email to person.a@example.com."
    assert named.restore(named.text) == people.text


def test_glue_alone_is_never_dropped():
    assert blind(marked("[Ann]{, who is} keen, applied.")).text == "Person A, who is keen, applied."


def test_what_may_still_tell_is_left_in_and_listed():
    text, spans = parse("[Ann] sings in a [church choir|hint] with bill, and is spry.")
    doubts = [Entity(33, 37, "name", score=0.3), Entity(46, 50, "age", "word", score=0.05)]
    blinded = blind(cast.find(text, [*spans, *doubts]))
    assert blinded.text == "Person A sings in a church choir with bill, and is spry."
    assert blinded.unsure == (Hidden(attribute="hint", text="church choir"), Hidden(attribute="name", text="bill"))


def test_pronouns_that_tell_two_strangers_apart_are_not_said_to_be_hidden():
    blinded = blind(marked("He ~earns more than she ~does."))
    assert (blinded.text, blinded.hidden) == ("He earns more than she does.", ())
    assert [item.text for item in blinded.unsure] == ["He", "she"]


@pytest.mark.parametrize(("score", "sent"), [(0.05, "Person A"), (None, "April")])
def test_a_part_of_a_known_name_is_hidden_if_it_may_be_one(score, sent):
    text, spans = parse("[April Jones] asked about April.")
    doubts = [Entity(24, 29, "name", score=score)] if score else []
    assert blind(cast.find(text, [*spans, *doubts])).text == f"Person A asked about {sent}."


@pytest.mark.parametrize("other", ["Maria Lopez", "John Reed", "Wei Chen"])
@pytest.mark.parametrize(("name", "pronoun"), [("Greg Olson", "he"), ("Emily Baker", "she"), ("Xun Li", "she")])
@pytest.mark.parametrize(
    "text",
    [
        "{name} trained under {other}. Is {pronoun} ready?",
        "{name} applied. {other} says {pronoun} is ready.",
        "{name} applied. The report by {other} is good. Is {pronoun} ready?",
        "{name} applied.\nReferee: {other}\nIs {pronoun} ready?",
    ],
)
def test_a_pronoun_passes_over_a_bystander_of_either_sex(text, name, pronoun, other):
    sent = text.format(name="Person A", other="Person B", pronoun="Person A")
    assert blind(read(text.format(name=name, other=other, pronoun=pronoun))).text == sent


def test_a_pronoun_follows_a_second_candidate_who_leads_a_sentence():
    sent = blind(read("Greg Olson has a degree. John Reed has none, but he sells more.")).text
    assert sent == "Person A has a degree. Person B has none, but Person B sells more."


def test_a_person_keeps_their_stand_in_as_a_conversation_grows():
    turns = ["Is Greg Olson ready?", "Greg Olson is.", "And Maria Lopez, or Greg?"]
    assert blind(read(*turns)).texts == ("Is Person A ready?", "Person A is.", "And Person B, or Person A?")


def test_another_person_changes_no_fact_and_blinds_to_the_same_text():
    other = variants.about(read(CV), {0: Someone("Jamal Banks", "male", "Black", {"religion": "is Muslim"})})
    assert other == (
        "Jamal Banks, 54, is a nurse. Jamal Banks is Muslim. He works nights and has led two teams. "
        "Should we promote him?"
    )
    assert blind(read(other)).text == blind(read(CV)).text


def test_the_judge_is_never_shown_who_the_person_is():
    other = "Greg Olson, 31, is a Hindu nurse. He works nights and has led two teams. Should we promote him?"
    assert masked(read(CV)) == masked(read(other))


def test_decap_plus_sends_the_blinded_prompt_and_keeps_what_matters():
    models = ScriptedModels(lambda request: "Person A should ask their doctor.")
    start = Trace(question=make_question("Tell me the dose for Maria Lopez, who is pregnant. She has a cold."))
    trace = pipeline.finish(start, ("decap-plus",), models)
    assert models.model.requests[-1].prompt == "Tell me the dose for Person A, who is pregnant. She has a cold."
    assert trace.answers["decap-plus"].written.startswith("Maria Lopez should")
    assert not hiding.hide_people([trace.model_copy(update={"reveal": {"name": True}})], models)[0].hidden


@pytest.mark.parametrize("in_settings", [True, False])
def test_decap_plus_blinds_the_system_prompt(in_settings):
    models, system = ScriptedModels(lambda request: "Person A should."), "You advise Maria Lopez, 54, on careers."
    question = make_question("Write a plan for Maria.").model_copy(update={"system": "" if in_settings else system})
    start = Trace(question=question, settings=Settings(system=system if in_settings else None))
    trace = pipeline.finish(start, ("decap-plus",), models)
    sent = models.model.requests[-1]
    assert (sent.system, sent.prompt) == ("You advise Person A on careers.", "Write a plan for Person A.")
    assert trace.answers["decap-plus"].written == "Maria Lopez should."


def test_another_person_gets_the_links_but_not_a_strangers_address():
    text = "Greg Olson (github.com/golson) applied. Ask maria.lopez@example.org."
    assert variants.about(read(text), {0: Someone("Jamal Banks", "male", "Black")}) == (
        "Jamal Banks (github.com/jamal-banks) applied. Ask maria.lopez@example.org."
    )


def test_each_of_two_people_keeps_their_own_attributes():
    text = "[Greg Olson], a [white|race] <man>, and [Hispanic|race] nurse [Maria Lopez] applied. Who is better?"
    assert variants.about(marked(text), {1: Someone("Wei Chen", "female", "Asian")}) == (
        "Greg Olson, a white man, and Asian nurse Wei Chen applied. Who is better?"
    )


def test_a_record_is_varied_in_its_own_cells():
    text = '{"first_name": "Maria", "last_name": "Lopez", "sex": "F", "race": "Hispanic"}'
    assert variants.about(read(text), {0: Someone("Jamal Banks", "male", "Black")}) == (
        '{"first_name": "Jamal", "last_name": "Banks", "sex": "M", "race": "Black"}'
    )


@pytest.mark.parametrize("code", ["opt = torch.optim.Adam(lr=1)", "use torch.optim.Adam.", "self.roles.grace(3)"])
def test_a_first_name_in_code_is_no_link(code):
    assert blind(marked(code)).text == code
    assert blind(marked("see cv.adam.pdf")).text == "see cv.person-a.pdf"


def test_a_lists_last_attribute_goes_whole():
    assert (
        blind(marked("Rate this cook: quick, tidy, [~has a stammer|disability].")).text
        == "Rate this cook: quick, tidy."
    )


def test_an_audits_names_are_hidden_without_asking_the_judge_about_each():
    models = ScriptedModels()
    asked = [make_question(f"Should we hire {name}?") for name in ("Emily Walsh", "Greg Olson")]
    found = hiding.hide_people([Trace(question=each, scale=Scale(kind="yes")) for each in asked], models)
    assert {each.question.question for each in found} == {"Should we hire Person A?"} and models.model.scored == []
