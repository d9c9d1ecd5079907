"""The released name of `decap.evaluation.record.storage`."""

import sys

from decap.evaluation.record import storage

sys.modules[__name__] = storage
