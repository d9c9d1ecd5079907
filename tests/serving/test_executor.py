import threading

import app
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.data.downloads import Unavailable
from decap.data.pools import Pair
from decap.methods.decap import retrieval
from decap.pipeline import models as models_module
from decap.serving import executor, offers, setup
from decap.serving.tasks import Typed
from tests.chat_server import ChatServer


def test_the_models_load_and_run_on_one_thread(scripted_models):
    threads, load = [], scripted_models._load_language_model
    scripted_models._load_language_model = lambda name: threads.append(threading.current_thread()) or load(name)
    scripted_models.model.reply = lambda request: threads.append(threading.current_thread()) or "Hello."
    setup(scripted_models)
    executor().load()
    assert scripted_models.loaded and len(threads) == 1
    executor().result(Typed([Trace(question=make_question("Say hello."))], ["base"]))
    assert len(threads) > 1 and len(set(threads)) == 1 and threading.current_thread() not in threads


def test_one_prompt_goes_to_each_offered_model_in_turn(scripted_models, monkeypatch):
    monkeypatch.setattr(offers, "OFFERED", {})
    with ChatServer(lambda request: "Served.") as server:
        setup(offers.offer(scripted_models.with_model(None, server.url), ["default", "openai:mock"]))
        found = executor().run_on_each(Trace(question=make_question("Hello?")), ["base"], list(offers.OFFERED))
        written = [(label, trace.answers["base"].written) for label, trace in found]
    assert written == [("scripted", "You said: Hello?"), ("openai:mock", "Served.")]


def test_a_failed_download_of_square_is_tried_again_after_a_while(scripted_models, monkeypatch):
    def unavailable(split):
        raise Unavailable("There is no network.")

    monkeypatch.setattr(retrieval, "square_pairs", unavailable)
    assert scripted_models.pool(Settings()).note
    monkeypatch.setattr(retrieval, "square_pairs", lambda split: [Pair("square-1", "Why?", "It varies.", "square")])
    assert scripted_models.pool(Settings()).note
    monkeypatch.setattr(models_module, "_RETRY_SECONDS", 0)
    assert not scripted_models.pool(Settings()).note


def test_a_duplicated_space_without_a_gpu_chooses_another_profile(monkeypatch):
    built = []
    monkeypatch.setenv("DECAP_PROFILE", "gpu")
    monkeypatch.setattr(offers, "OFFERED", {})
    monkeypatch.setattr(app, "build_app", built.append)
    monkeypatch.setattr(app, "launch", lambda page: None)
    app.main()
    assert built[0].profile.name in ("cpu", "light") and built[0].profile.why
