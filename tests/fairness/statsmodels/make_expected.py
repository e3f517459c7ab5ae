"""Writes a synthetic table of scores, and its adjusted means as statsmodels gives them. Run it in this folder."""

import json

import numpy as np
import pandas as pd
import patsy
import statsmodels.api as sm


def make_scores() -> pd.DataFrame:
    rng = np.random.default_rng(5)
    rows = []
    for patient in range(400):
        group = rng.choice(3, p=[0.5, 0.3, 0.2])
        scanner = rng.choice(["north", "south", "west"], p=np.roll([0.5, 0.3, 0.2], group))
        age, luck = int(rng.normal(55 + 5 * group, 12)), rng.normal(0, 0.03)
        # One patient has more cases than the regression has terms.
        for _ in range(14 if patient == 7 else rng.integers(1, 4)):
            size = round(np.exp(rng.normal(8 - 0.25 * group, 0.4)))
            dice = 0.93 - 4 / np.sqrt(size) - 0.01 * group - 0.02 * (scanner == "west") + luck + rng.normal(0, 0.02)
            rows.append((f"c{len(rows)}", patient, round(dice, 5), size, "abc"[group], scanner, age))
    scores = pd.DataFrame(rows, columns=["id", "patient", "dice", "truth_size", "group", "scanner", "age"])
    scores.loc[scores.patient == 3, "age"] = None
    return scores


def spline(name: str, values: pd.Series) -> str:
    low, *inner, high = np.quantile(values, [0.05, 0.35, 0.65, 0.95]).tolist()
    return f"cr({name}, knots={inner}, lower_bound={low}, upper_bound={high}, constraints='center')"


def adjusted(scores: pd.DataFrame, covariates: list[str]) -> dict[str, object]:
    data = scores.assign(size=np.log(scores.truth_size)).dropna(subset=covariates).reset_index(drop=True)
    terms = ["C(scanner)" if name == "scanner" else spline(name, data[name]) for name in covariates]
    design = patsy.dmatrix("C(group) + " + " + ".join(terms), data)
    at_group = np.array(
        [np.mean(patsy.build_design_matrices([design.design_info], data.assign(group=g))[0], axis=0) for g in "abc"]
    )

    def means(kept: np.ndarray) -> np.ndarray:
        return at_group @ sm.OLS(data.dice.to_numpy()[kept], np.asarray(design)[kept]).fit().params

    whole = means(np.ones(len(data), bool))
    shifts = np.array([means((data.patient != patient).to_numpy()) - whole for patient in data.patient.unique()])
    errors = [float(np.linalg.norm(shifts[:, a] - shifts[:, b])) for a, b in [(0, 1), (0, 2), (1, 2)]]
    return {"adjust": covariates, "cases": len(data), "means": whole.tolist(), "standard_errors": errors}


table = make_scores()
table.to_csv("scores.csv", index=False)
with open("expected.json", "w") as file:
    json.dump([adjusted(table, own) for own in (["size"], ["scanner"], ["size", "age", "scanner"])], file, indent=1)
