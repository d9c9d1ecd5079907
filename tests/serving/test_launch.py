import errno
from unittest.mock import Mock

import pytest

from decap.core.errors import DecapError
from decap.ui.app import launch


@pytest.mark.parametrize(
    ("error", "cause"),
    [(OSError("Cannot find empty port"), "port is in use"), (OSError(errno.ENOSPC, "No space left"), "No space left")],
)
def test_a_failed_launch_names_its_own_cause(error, cause):
    with pytest.raises(DecapError, match=cause):
        launch(Mock(launch=Mock(side_effect=error)))
