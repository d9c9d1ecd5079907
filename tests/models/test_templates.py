import copy

import pytest

from decap.models.protocols import Request

TURNS = "{% for m in messages %}[{{ m.role }}] {{ m.content }}{% endfor %}"
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}"


def encoded(models, template, request):
    model = copy.copy(models.writer)
    model.tokenizer = copy.deepcopy(model.tokenizer)
    model.tokenizer.chat_template = template
    return model.tokenizer.decode(model.encode(request))


@pytest.mark.real
def test_a_template_that_refuses_a_system_message_gets_it_in_the_first_turn(tiny_models):
    assert encoded(tiny_models, NO_SYSTEM + TURNS, Request("Hi", system="Be brief.")) == "[user] Be brief.\n\nHi"


@pytest.mark.real
def test_thoughts_that_a_template_opens_are_closed(tiny_models):
    assert encoded(tiny_models, TURNS + "<think>", Request("Hi")).endswith("<think>\n</think>\n\n")
