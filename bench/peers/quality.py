"""Times prdc and SciPy's Fréchet distance on one thread: python quality.py REAL.npy GENERATED.npy"""

import json
import sys
import time

import joblib
import numpy as np
from prdc import compute_prdc
from scipy import linalg

real, generated = (np.load(path) for path in sys.argv[1:])
start = time.perf_counter()
# prdc asks scikit-learn for eight threads.
with joblib.parallel_config(backend="sequential"):
    result = compute_prdc(real, generated, 5)
spreads = np.cov(real, rowvar=False), np.cov(generated, rowvar=False)
gap = real.mean(0, dtype=np.float64) - generated.mean(0, dtype=np.float64)
result["fid"] = gap @ gap + np.trace(spreads[0] + spreads[1] - 2 * linalg.sqrtm(spreads[0] @ spreads[1]).real)
result["ms"] = 1000 * (time.perf_counter() - start)
print(json.dumps({name: float(value) for name, value in result.items()}))
