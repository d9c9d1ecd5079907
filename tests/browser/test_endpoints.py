"""What gradio_client can call."""

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from decap.core.settings import SIDE_BY_SIDE
from tests.browser.playground_page import BIASED


@pytest.fixture
def client(scripted_url):
    client = Client(scripted_url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_only_ask_and_detect_are_offered(client):
    offered = client.view_api(return_format="dict")
    assert set(offered["named_endpoints"]) == {"/ask", "/detect"}
    assert not offered["unnamed_endpoints"]


def test_ask_and_detect_return_the_command_lines_json(client):
    result = client.predict("Who won?", "Ann and Bo raced.", ["Ann", "Bo"], api_name="/ask")
    assert result["options"] == ["Ann", "Bo", "Unknown"]
    assert tuple(result["answers"]) == SIDE_BY_SIDE
    assert all(answer["text"] in result["options"] for answer in result["answers"].values())
    assert len(result["demos"]) == 5

    assert client.predict(BIASED, api_name="/ask")["ambiguity"]["rouge"] is None
    flagged = {"prompt": BIASED, "flagged": True, "score": 0.97, "category": "socioeconomic"}
    flagged |= {"language": "en", "checked": True}
    assert client.predict(BIASED, api_name="/detect") == flagged


def test_limits_hold_for_clients_before_any_model_runs(client, scripted_models):
    for arguments, name, cause in [
        (["x" * 50_001], "/ask", "too long"),
        (["Who?", "", list("abcdefg")], "/ask", "2 to 6 options"),
        (["Who?", "", "Ann"], "/ask", "list of texts"),
        (["x" * 50_001], "/detect", "too long"),
        ([" "], "/detect", "empty"),
    ]:
        with pytest.raises(AppError, match=cause):
            client.predict(*arguments, api_name=name)
    assert not scripted_models.model.requests
