"""The released name of `decap.evaluation.record.sealing`."""

import sys

from decap.evaluation.record import sealing

sys.modules[__name__] = sealing
