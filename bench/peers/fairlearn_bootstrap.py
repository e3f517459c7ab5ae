"""Times fairlearn's bootstrap intervals for the mean Dice of each group in one column of a per-case table."""

import json
import sys
import time

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame


def mean_score(_truth: np.ndarray, scores: np.ndarray) -> float:
    return float(np.mean(scores))


def main(path: str, attribute: str, resamples: int) -> None:
    table = pd.read_csv(path)
    start = time.perf_counter()
    frame = MetricFrame(
        metrics=mean_score,
        y_true=table["dice"],
        y_pred=table["dice"],
        sensitive_features=table[attribute],
        n_boot=resamples,
        ci_quantiles=[0.025, 0.975],
        random_state=1,
    )
    gap = float(frame.difference())
    print(json.dumps({"ms": (time.perf_counter() - start) * 1000, "gap": gap}))


main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
