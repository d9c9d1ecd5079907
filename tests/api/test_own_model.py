"""A record belongs to one of the user's functions, and keeps every reply that it gave."""

from functools import partial
from types import SimpleNamespace

import pytest

import decap
from decap.models.identity import digest


def run(model, out):
    return decap.evaluate("builtin", n=8, methods=["base"], model=model, out=out)


def test_another_function_does_not_get_the_first_ones_record(models, tmp_path):
    run(lambda prompt: "A", tmp_path / "run.json")
    with pytest.raises(decap.DecapError, match=r"other models.*fingerprint"):
        run(lambda prompt: "B", tmp_path / "run.json")


def test_a_function_that_failed_resumes_and_is_asked_nothing_twice(models, tmp_path):
    asked, calls = [], 0

    def flaky(prompt):
        nonlocal calls
        if (calls := calls + 1) == 6:
            raise ConnectionError
        return asked.append(prompt) or "A"

    with pytest.raises(ConnectionError):
        run(flaky, tmp_path / "run.json")
    assert run(flaky, tmp_path / "run.json").record.finished and len(asked) == 8


def ask(prompt, setting):
    return f"{prompt} {setting}"


def by_closure(setting):
    return lambda prompt: ask(prompt, setting)


def by_method(setting):
    class Client:
        def reply(self, prompt):
            return ask(prompt, self.name)

    (client := Client()).name = setting
    return client.reply


@pytest.mark.parametrize(
    "make",
    [
        by_closure,
        by_method,
        lambda name: by_closure(len(name)),
        lambda name: by_closure({"model": name}),
        lambda name: by_closure(SimpleNamespace(config=SimpleNamespace(name=name))),
        lambda name: partial(ask, setting=name),
        lambda name: lambda prompt, name=name: ask(prompt, name),
    ],
)
def test_the_same_code_with_another_setting_is_another_model(make):
    assert digest(make("old")) == digest(make("old")) != digest(make("newer"))
