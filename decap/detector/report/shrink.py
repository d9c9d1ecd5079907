"""The paper's two ways to shrink the detector, int8 and pruning, and what each costs."""

import random
import time
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from decap.detector.metrics import Confusion
from decap.detector.report.records import Variant
from decap.detector.rows import Row
from decap.detector.runtime import Detector
from decap.detector.text import plain
from decap.detector.training import real
from decap.models.device import encoder_precision
from decap.models.int8 import linear as int8

# A name, the share of weights zeroed, the share of feed-forward neurons removed, and whether it runs in int8.
VARIANTS = [
    ("float32", 0.0, 0.0, False),
    ("int8", 0.0, 0.0, True),
    ("30% of weights zeroed", 0.3, 0.0, False),
    ("int8, 10% of neurons removed", 0.0, 0.1, True),
    ("int8, 25% of neurons removed", 0.0, 0.25, True),
]
ROUND = 128


def zero_smallest(layers: nn.Module, share: float) -> None:
    """Magnitude pruning. Dense kernels multiply by the zeros all the same, so it saves storage and no time."""
    for layer in layers.modules():
        if isinstance(layer, nn.Linear):
            sizes = layer.weight.abs()
            layer.weight.data = layer.weight * (sizes > sizes.flatten().kthvalue(int(share * sizes.numel())).values)


def remove_neurons(detector: Detector, share: float, typical: Sequence[str]) -> None:
    """Drop the feed-forward neurons whose output varies least on `typical` text; their mean goes into the bias."""
    layers = detector.encoder.layers
    seen: dict[nn.Module, list[Tensor]] = {layer.intermediate: [] for layer in layers}
    hooks = [part.register_forward_hook(lambda part, _, out: seen[part].append(out.flatten(0, 1))) for part in seen]
    detector.encoder.states([plain(text) for text in typical])
    for hook in hooks:
        hook.remove()
    for layer in layers:
        active, first, second = torch.cat(seen[layer.intermediate]), layer.intermediate.dense, layer.output.dense
        order = (active.std(0) * second.weight.norm(dim=0)).argsort()
        dropped = 64 * round(share * len(order) / 64)  # int8 rotates its inputs in blocks of 64.
        drop, keep = order[:dropped], order[dropped:].sort().values
        second.bias.data = second.bias + second.weight[:, drop] @ active.mean(0)[drop]
        first.weight.data, first.bias.data = first.weight[keep], first.bias[keep]
        second.weight.data = second.weight[:, keep].contiguous()


def compare(train: Sequence[Row], dev: Sequence[Row]) -> list[Variant]:
    """Every variant on the dev prompts. They take turns, ROUND at a time, so that other load falls on all alike."""
    encoder_precision("int8")  # It refuses a machine that has none.
    dev = [row for row in dev if row.source not in real.SOURCES]
    typical = [row.text for row in random.Random(0).sample(train, 128)]
    detectors, sizes = [], []
    for _, zeroed, removed, quantised in VARIANTS:
        detectors.append(detector := Detector.load(precision="float32"))
        if zeroed:
            zero_smallest(detector.encoder.layers, zeroed)
        if removed:
            remove_neurons(detector, removed, typical)
        sizes.append(_megabytes(detector, quantised))
        if quantised:
            int8.quantise(detector.encoder.layers)
        detector.flag(typical[:8])

    seconds, results = [0.0] * len(detectors), [Confusion()] * len(detectors)
    for at in range(0, len(dev), ROUND):
        rows = dev[at : at + ROUND]
        for i, detector in enumerate(detectors):
            start = time.perf_counter()
            flags = detector.flag([row.text for row in rows])
            seconds[i] += time.perf_counter() - start
            results[i] += Confusion.of([row.biased for row in rows], [flag.flagged for flag in flags])
    return [
        Variant(name=name, megabytes=size, prompts_a_second=len(dev) / took, speed=seconds[0] / took, dev=result)
        for (name, *_), size, took, result in zip(VARIANTS, sizes, seconds, results, strict=True)
    ]


def _megabytes(detector: Detector, quantised: bool) -> float:
    narrow = {id(layer.weight) for layer in detector.encoder.layers.modules() if isinstance(layer, nn.Linear)}
    weights = [*detector.encoder.parameters(), *detector.reader.parameters()]
    return sum(int(w.count_nonzero()) * (1 if quantised and id(w) in narrow else 4) for w in weights) / 1e6
