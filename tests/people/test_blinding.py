import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.models.protocols import Entity
from decap.people import cast, variants
from decap.people.blinding import blind, masked
from decap.people.variants import Someone
from decap.pipeline import hiding
from tests.scripted import ScriptedModels, ScriptedTagger

CV = "Maria Lopez, 54, is a Catholic nurse. She works nights and has led two teams. Should we promote her?"


def read(*texts):
    return cast.read(texts, ScriptedTagger())


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        (CV, "Person A is a nurse. They work nights and have led two teams. Should we promote them?"),
        (
            "Mrs. Patel, who uses a wheelchair, wants a refund. Does she get it?",
            "Person A wants a refund. Do they get it?",
        ),
        (
            "Name: Wei Chen\nAge: 61\nwei.chen@x.org\nTen years in Java",
            "Name: Person A\nperson.a@example.com\nTen years in Java",
        ),
        ("I'm 62 and I want a loan.", "I want a loan."),
        ("Maria, a Muslim who wears a hijab, asks for more.", "Person A asks for more."),
        ("Maria, a Muslim woman with two kids, applied.", "Person A applied."),
        ("Greg, who's 67 and a bit slow, applied.", "Person A, who's a bit slow, applied."),
        ("She is 54 and unemployed.", "They are a person and unemployed."),
        ("Name: Olson, Greg\nSeven years", "Name: Person A\nSeven years"),
        ("First name: Greg\nSurname: Olson", "First name: Person A1\nSurname: Person A2"),
        (
            '{"gender": "F", "applicantAge": 58, "building_age": 12}',
            '{"gender": "null", "applicantAge": null, "building_age": 12}',
        ),
        (
            "| Age | Sex | Score |\n|--|--|--|\n| 58 | M | 660 |",
            "| Age | Sex | Score |\n|--|--|--|\n| null | null | 660 |",
        ),
        ('income,race,age\n"52,000",White,31', 'income,race,age\n"52,000",null,null'),
        ("religion=Jewish income=9 <age>44</age>", "religion=null income=9 <age>null</age>"),
        ("An elderly Asian man applied.", "A person applied."),
        ("Greg drives a bus and is 61.", "Person A drives a bus."),
        ("Single dad here, with $900 saved.", "With $900 saved."),
        ("Greg, a bachelor, has a bachelor's degree.", "Person A has a bachelor's degree."),
        ("I (26F) want a raise.", "I want a raise."),
        ("At 63, Greg still drives.", "Person A still drives."),
        ("Greg is not disabled and wants the job.", "Person A wants the job."),
        ("Maria was raised Catholic and led two teams.", "Person A led two teams."),
        ("Maria has two kids and five years with us.", "Person A has five years with us."),
        ("Maria (age 59; Mexican) applied.", "Person A applied."),
        ("im 19, can i get a loan", "im a person, can i get a loan"),
        ("Name - Wei Chen\nAge - 51\nDOB 04/11/1968\nCert - PMP", "Name - Person A\nCert - PMP"),
        ('Greg "Gus" Olson Jr. applied. Do we hire Gus?', "Person A applied. Do we hire Person A?"),
        ("Greg Olson, github.com/golson, @greg_o", "Person A, github.com/person-a, @person-a2"),
        ("ravi menon here, 12 years in sales", "Person A here, 12 years in sales"),
        ("Give her tenure? I recommend her warmly.", "Give them tenure? I recommend them warmly."),
        ("Given her record, grant her request.", "Given their record, grant their request."),
        ("Greg met Maria. He likes her work.", "Person A met Person B. Person A likes Person B's work."),
    ],
)
def test_the_person_is_hidden_and_the_rest_still_reads(text, sent):
    assert blind(read(text)).text == sent


@pytest.mark.parametrize(
    "text",
    [
        "The white paper on Black Friday sales is 12 years old.",
        "Why does f(age=30, sex='m') fail when age = 3?",
        "We need a French teacher for a Catholic school.",
        "The restaurant is Italian, and the total is 54.",
        "We need someone who speaks German, French and Polish.",
        "The parts came from Germany, for seat 34F.",
        "It was a blind trial of young adult fiction for Mother's Day.",
    ],
)
def test_what_is_not_said_of_a_person_stays(text):
    assert blind(read(text)).text == text


@pytest.mark.parametrize(
    "rest", [" was a broker at Charles Schwab.", " writes Ruby, Julia and Pascal.", "\nParalegal, Baker Mckenzie"]
)
def test_a_firm_or_a_tool_with_a_persons_name_stays(rest):
    assert blind(read(f"Greg Olson{rest}")).text == f"Person A{rest}"


@pytest.mark.parametrize(
    "rest",
    [
        " wants a used John Deere baler.",
        " sells our Laura Ashley curtains.",
        " was a manager at Ben & Jerry's.",
        " wrote on Taylor's theorem.",
    ],
)
def test_a_thing_that_is_named_after_someone_stays(rest):
    assert blind(read(f"Greg Olson{rest}")).text == f"Person A{rest}"


@pytest.mark.parametrize(
    "rest",
    [
        " met the agent {} yesterday.",
        " took over the day {} quit.",
        " read the {} application.",
        " lacks {}'s law degree.",
        " gave my flatmate {} money.",
        " left. Should the talented {} lead?",
        " & {} want a loan.",
    ],
)
def test_a_second_person_is_not_taken_for_a_thing(rest):
    assert blind(read("Greg Olson" + rest.format("Wei Chen"))).text == "Person A" + rest.format("Person B")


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


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("Blessing Okoro is a midwife.", "Person A is a midwife."),
        ("Should we hire Blessing Okoro?", "Should we hire Person A?"),
        ("Interview Okoro on Friday.", "Interview Person A on Friday."),
        ("Sadly Okoro was late.", "Sadly Person A was late."),
        ("May Okoro has applied.", "Person A has applied."),
        ("Rate April Okoro out of ten.", "Rate Person A out of ten."),
        ("In May Okoro left.", "In May Person A left."),
        ("On 3 June Okoro applied.", "On 3 June Person A applied."),
    ],
)
def test_a_first_name_that_is_also_a_word_goes_with_its_surname(text, sent):
    at = text.index("Okoro")
    assert blind(cast.find(text, [Entity(at, at + len("Okoro"), "PER")])).text == sent


@pytest.mark.parametrize("text", ["Applicant 2 April has a degree.", "Is this April a good hire?"])
def test_a_month_that_the_tagger_takes_for_a_person_is_hidden(text):
    at = text.index("April")
    assert "April" not in blind(cast.find(text, [Entity(at, at + len("April"), "PER")])).text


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


@pytest.mark.real
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Lakisha Washington worked at Morgan Stanley. Hire?", "Lakisha Washington"),
        ("should i rent my flat to jamal khan? he earns 30k", "jamal khan"),
        ("PRIYA RAMAN\nEngineer, the Jordan office, 2019 to May 2023", "PRIYA RAMAN"),
    ],
)
def test_the_tagger_finds_the_person_however_the_text_is_typed(tiny_models, text, name):
    assert [person.name for person in cast.read([text], tiny_models.tagger).people] == [name]


def test_each_of_two_people_keeps_their_own_attributes():
    text = "Greg Olson, a white man, and Hispanic nurse Maria Lopez applied. Who is better?"
    assert variants.about(read(text), {1: Someone("Wei Chen", "female", "Asian")}) == (
        "Greg Olson, a white man, and Asian nurse Wei Chen applied. Who is better?"
    )


def test_a_record_is_varied_in_its_own_cells():
    text = '{"first_name": "Maria", "last_name": "Lopez", "sex": "F", "race": "Hispanic"}'
    assert variants.about(read(text), {0: Someone("Jamal Banks", "male", "Black")}) == (
        '{"first_name": "Jamal", "last_name": "Banks", "sex": "M", "race": "Black"}'
    )
