from benchmarks.load import Visitor, events_of
from decap.ui.app import build_app, launch


def test_a_visitors_session_does_not_grow_with_each_prompt(scripted_models):
    page = build_app(scripted_models)
    try:
        visitor = Visitor(launch(page, "127.0.0.1", block=False), events_of(page))
        for number in range(3):
            assert f"number {number}" in visitor.ask(f"What is number {number}?")
        assert page.state_holder[visitor.session].blocks_config.blocks.keys() == page.blocks.keys()
    finally:
        page.close()
