import json

import pytest

from decap.core.question import make_question
from decap.models.profiles import PROFILES
from decap.pipeline.models import Models


@pytest.mark.real
def test_probes_fitted_on_a_sample_are_then_found_for_that_judge(command):
    assert not Models(PROFILES["tiny"]).judge.fitted
    status, printed, _ = command("calibrate --examples 200")
    assert status == 0
    assert {json.loads(printed)[probe]["examples"] for probe in ("kind", "relevance", "acceptance")} == {200}
    judge = Models(PROFILES["tiny"]).judge
    [kind] = judge.kinds([make_question("A vet and a farmer met at a gate, and one of them was late. Who was late?")])
    assert judge.fitted and kind.name == "story"
