"""Times segfair's Python package beside exacta and MONAI on arrays in memory: in_memory.py PACKAGE_FOLDER SEED.

The tools take turns on the whole cohort, or on each case, which leaves every call with cold caches. A case's time is
the least of several rounds, so that other work on the machine counts against none of them. The peers compute Dice, HD95
and ASSD from inputs that are made ready beforehand.
"""

import importlib
import json
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import make_masks
import numpy as np
import torch
from exacta.functional import evaluate
from monai import metrics

sys.path.insert(0, sys.argv[1])
segfair = importlib.import_module("segfair")

ROUNDS = 7

Work = Callable[[], float]
Tool = Callable[[np.ndarray, np.ndarray, tuple[float, ...]], Work]


def with_segfair(truth: np.ndarray, pred: np.ndarray, spacing: tuple[float, ...]) -> Work:
    return lambda: segfair.score(truth, pred, spacing)[1].dice


def with_exacta(truth: np.ndarray, pred: np.ndarray, spacing: tuple[float, ...]) -> Work:
    # In C order, which it is fastest on.
    batches = [torch.from_numpy(np.ascontiguousarray(labels))[None] for labels in (pred, truth)]
    wanted = {name: {} for name in ("dice", "hd95", "assd")}
    options = {"num_classes": int(truth.max()) + 1, "include_background": False, "spacing": spacing, "metrics": wanted}
    return lambda: evaluate(*batches, **options)["dice"][0, 0].item()


def with_monai(truth: np.ndarray, pred: np.ndarray, spacing: tuple[float, ...]) -> Work:
    values = range(1, int(truth.max()) + 1)
    one_hot = [torch.from_numpy(np.stack([labels == value for value in values]))[None] for labels in (pred, truth)]

    def work() -> float:
        metrics.compute_hausdorff_distance(*one_hot, include_background=True, percentile=95, spacing=spacing)
        metrics.compute_average_surface_distance(*one_hot, include_background=True, symmetric=True, spacing=spacing)
        return metrics.compute_dice(*one_hot, include_background=True)[0, 0].item()

    return work


def elapsed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def compare(
    job: str, pairs: list[make_masks.Pair], spacing: tuple[float, ...], peers: dict[str, Tool], is_cold: bool = False
) -> list[dict[str, object]]:
    tools = [with_segfair, *peers.values()]
    cases = [[tool(*pair, spacing) for tool in tools] for pair in pairs]
    for works in cases:
        dice = [work() for work in works]
        assert np.ptp(dice) < 1e-6, f"{job}: the tools' Dice differ: {dice}"
    turns = [(case, tool) for case in range(len(cases)) for tool in range(len(tools))]
    least_ms = np.full((len(cases), len(tools)), np.inf)
    for case, tool in (turns if is_cold else sorted(turns, key=lambda turn: turn[1])) * ROUNDS:
        least_ms[case, tool] = min(least_ms[case, tool], elapsed_ms(cases[case][tool]))
    ours, *theirs = least_ms.sum(axis=0)
    job = f"Score {len(pairs)} of {job}"
    return [{"job": job, "ms": ours, "peer": {"name": name, "ms": ms}} for name, ms in zip(peers, theirs, strict=True)]


def small_call(rng: np.random.Generator) -> str:
    def call_us(truth: np.ndarray, pred: np.ndarray) -> float:
        return min(elapsed_ms(lambda: [segfair.score(truth, pred) for _ in range(100)]) for _ in range(100)) * 10

    truth, pred = make_masks.eye(rng, (32, 32))
    empty = np.zeros_like(truth)
    whole_us, empty_us = call_us(truth, pred), call_us(empty, empty)
    return f"A 32 × 32 pair: {whole_us:.1f} µs in all with two structures, {empty_us:.1f} µs with none"


def two_threads(job: str, pairs: list[make_masks.Pair]) -> str:
    def score_all(part: list[make_masks.Pair]) -> None:
        for pair in part:
            segfair.score(*pair)

    with ThreadPoolExecutor(2) as pool:
        ways = [partial(score_all, pairs * 2), lambda: list(pool.map(score_all, [pairs, pairs]))]
        one_ms, two_ms = np.min([[elapsed_ms(way) for way in ways] for _ in range(30)], axis=0)
    return f"Two Python threads on {job}: {one_ms / two_ms:.2f}x one"


def main(seed: int) -> None:
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    eyes = [make_masks.fundus(rng) for _ in range(40)]
    # As a NIfTI file's voxels lie in memory: slices first.
    volumes = [tuple(np.ascontiguousarray(side.T) for side in make_masks.volume(rng)) for _ in range(4)]
    spacing = make_masks.SPACING_MM[::-1]
    both, exacta = {"exacta": with_exacta, "MONAI": with_monai}, {"exacta": with_exacta}
    wide_eyes = [tuple(side.astype(np.int64) for side in pair) for pair in eyes]
    fortran_volumes = [tuple(side.T for side in pair) for pair in volumes]
    rows = [
        *compare("798 × 664 uint8", eyes, (1.0, 1.0), both),
        *compare("798 × 664 uint8, cold caches", eyes, (1.0, 1.0), both, is_cold=True),
        *compare("798 × 664 int64", wide_eyes, (1.0, 1.0), exacta),
        *compare("256 × 256 × 128 uint8", volumes, spacing, exacta),
        *compare("256 × 256 × 128 uint8 in Fortran order", fortran_volumes, spacing[::-1], exacta),
    ]
    remarks = [small_call(rng), two_threads("fundus masks", eyes * 3), two_threads("volumes", volumes[:2])]
    print(json.dumps({"rows": rows, "remarks": remarks}))


if __name__ == "__main__":
    main(int(sys.argv[2]))
