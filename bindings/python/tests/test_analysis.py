import json
import pickle

import numpy as np
import pandas as pd
import pytest
from support import command, refusal

from segfair import Study

ENDINGS = ["csv", "json", "tex", "md", "html", "svg"]


def test_every_export_is_the_command_lines(study, flags, tmp_path):
    exports = [part for ending in ENDINGS for part in ("--export", tmp_path / f"theirs.{ending}")]
    files = ["--per-case", tmp_path / "theirs.scores", "--save-settings", tmp_path / "theirs-settings.json"]
    files += ["--paper-table", tmp_path / "theirs-paper.tex"]
    printed = command("score", *flags, "--hd95", "pooled", "--resamples", 200, *exports, *files)
    analysis = study.analyse(hd95="pooled", resamples=200)
    for again in [analysis, pickle.loads(pickle.dumps(analysis))]:
        for ending in ENDINGS:
            again.save(tmp_path / f"ours.{ending}")
        again.save(tmp_path / "ours-paper.tex", format="paper-table")
        again.save_per_case(tmp_path / "ours.scores")
        again.save_settings(tmp_path / "ours-settings.json")
        for theirs in tmp_path.glob("theirs*"):
            assert theirs.with_name(theirs.name.replace("theirs", "ours")).read_bytes() == theirs.read_bytes(), theirs
        assert str(again) == printed
    assert "format=" in str(refusal(analysis.save, tmp_path / "report.docx"))
    assert "markdown" in str(refusal(analysis.export, "docx"))


def test_every_option_is_the_command_lines(study, flags, methods):
    chosen = f"""--by age --by site+sex --metric hd95,iou --patient none --bins age=40,55,70
        --leave-out sex=Male --baseline {methods[1].name} --equity sum --empty-masks fairseg --resamples 300 --seed 5
        --keep-name {methods[0].name}=first"""
    analysis = study.analyse(
        ["age", "site+sex"],
        metrics=("hd95", "iou"),
        patient="none",
        bins={"age": np.array([40, 55, 70])},
        merge={"age": ["under 40", "40 to 54"]},
        leave_out={"sex": "Male"},
        baseline=methods[1].name,
        equity="sum",
        empty_masks="fairseg",
        resamples=np.int64(300),
        seed=5,
        keep_names={methods[0].name: "first"},
        threads=1,
    )
    merge = ["--merge", "age=under 40,40 to 54"]
    for ours, more in [(analysis, []), (analysis.shareable(), ["--shareable"])]:
        theirs, report = json.loads(command("score", *flags, *chosen.split(), *merge, *more, "--json")), ours.to_dict()
        # The command keeps both readings of NAME=SHOWN.
        del theirs["options"]["kept_names"], report["options"]["kept_names"]
        assert report == theirs
    assert analysis.shared_names[:2] == [(methods[0].name, "first"), (methods[1].name, "method 2")]


def test_the_frames_hold_what_pandas_finds(study):
    analysis, keys = study.analyse("site", metrics="dice"), ["method", "structure"]
    expected = study.to_frame().groupby([*keys, "site"])["dice"].agg(["mean", "median", "count"])
    means = analysis.means.query("attribute == 'site'").set_index([*keys, "group"]).sort_index()
    np.testing.assert_allclose(means[["mean", "median", "cases"]], expected, rtol=1e-12)
    assert ((means["low"] < means["mean"]) & (means["mean"] < means["high"])).all()

    gaps, by_row = analysis.gaps.set_index(keys).sort_index(), expected["mean"].unstack()
    np.testing.assert_allclose(gaps["gap"], by_row.max(axis=1) - by_row.min(axis=1), rtol=1e-9)
    assert gaps["worst"].tolist() == by_row.idxmin(axis=1).tolist()
    long = analysis.to_frame().set_index(keys).sort_index()
    for column, statistic, value in [("gap", "gap", "value"), ("low", "gap", "low"), ("p", "p", "value")]:
        assert long[long["statistic"] == statistic][value].tolist() == gaps[column].tolist()


def test_adjusted_gaps_weak_spots_and_criteria_are_the_command_lines(study, flags):
    criteria = ["floor:dice=0.99", "gap:cup:dice=0.5", "drop:dice=0.02"]
    chosen = ["--adjust", "size", "--adjust", "age", "--weak-spots", "--mean-over-structures", "--judge", "rebalanced"]
    chosen += [part for criterion in criteria for part in ("--criterion", criterion)]
    theirs = json.loads(command("score", *flags, *chosen, "--json", status=1))
    options = {"weak_spots": True, "mean_over_structures": True, "criteria": criteria, "judge": "rebalanced"}
    analysis = pickle.loads(pickle.dumps(study.analyse(adjust=["size", "age"], **options)))
    assert (analysis.to_dict(), analysis.outcome) == (theirs, "failed")
    assert analysis.findings[0].startswith(theirs["findings"][0]["sentence"])


def test_an_adjusted_gap_is_what_remains_at_equal_age():
    rng = np.random.default_rng(0)
    site = np.repeat(["north", "south"], 300)
    age = rng.uniform(30, 70, 600) + 10 * (site == "south")
    dice = 0.95 - 0.004 * age - 0.02 * (site == "south") + rng.normal(0, 0.001, 600)
    study = Study.from_frame(pd.DataFrame({"id": range(600), "dice": dice, "site": site, "age": age}))
    analysis = study.analyse("site", adjust="age")
    [raw], [adjusted] = analysis.gaps.itertuples(), analysis.adjusted_gaps.itertuples()
    assert raw.gap == pytest.approx(dice[:300].mean() - dice[300:].mean())
    assert (adjusted.adjusted_for, adjusted.worst, adjusted.verdict, adjusted.cases) == ("age", "south", "gap", 600)
    assert adjusted.low < adjusted.gap == pytest.approx(0.02, abs=5e-4)

    apart = pd.DataFrame({"id": range(600), "dice": dice, "site": site, "age": age + 100 * (site == "south")})
    [refused] = Study.from_frame(apart).analyse("site", adjust="age").adjusted_gaps.itertuples()
    assert refused.obstacle == "little-overlap"
    assert np.isnan(refused.gap)


def test_a_planted_weak_spot_is_found_and_fails_a_floor():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(900), "sex": ["F", "M"] * 450, "site": ["a", "b", "c"] * 300})
    is_weak = (frame["sex"] == "F") & (frame["site"] == "b")
    frame["dice"] = rng.normal(0.9, 0.02, 900) - 0.2 * is_weak
    study = Study.from_frame(frame)
    analysis = study.analyse(weak_spots=True, criteria=["floor:dice=0.7", "floor:dice=0.82"])
    spot = analysis.weak_spots.iloc[0]
    assert dict(zip(spot["attributes"], spot["groups"], strict=True)) == {"sex": "F", "site": "b"}
    assert (spot["cases"], spot["mean"]) == (150, pytest.approx(frame["dice"][is_weak].mean()))

    passed, failed = analysis.criteria.itertuples()
    assert (passed.outcome, failed.outcome, failed.limit, failed.attribute, failed.group) == (
        "passed",
        "failed",
        0.82,
        "site",
        "b",
    )
    assert failed.value == pytest.approx(frame.query("site == 'b'")["dice"].mean())
    assert [study.analyse(criteria=own).outcome for own in ("floor:dice=0.7", None)] == ["passed", None]


def test_the_frames_keep_their_columns_with_nothing_to_compare():
    analysis = Study.from_frame(pd.DataFrame({"id": [1, 2], "dice": [0.5, 1]})).analyse(resamples=0)
    assert (analysis.gaps["gap"].tolist(), analysis.verdicts) == ([], {})
    assert [
        len(analysis.adjusted_gaps["gap"]),
        len(analysis.weak_spots["mean"]),
        len(analysis.criteria["outcome"]),
    ] == [0] * 3
    assert analysis.means[["group", "mean"]].values.tolist() == [["All cases", 0.75]]
    assert np.isnan(analysis.means["low"]).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "sight"}, "site"),
        ({"metrics": ["dice", "accuracy"]}, "metrics[1]: unknown variant `accuracy`"),
        ({"baseline": "nobody"}, "baseline"),
        ({"resamples": 5}, "200 to"),
        ({"seed": -1}, "seed"),
        ({"bins": {"age": [np.nan]}}, "NaN"),
        ({"leave_out": {"sex": "Other"}}, "Other"),
        ({"criteria": "dice>0.8"}, "floor:dice=0.8"),
        ({"adjust": "height"}, "height"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options_are_refused(study, options, words):
    assert words in str(refusal(study.analyse, **options))


def test_names_stay_text_in_a_notebook_and_a_terminal():
    name = "<script>alert(1)</script></main>\x1b[2J"
    frame = pd.DataFrame({"id": range(20), "dice": np.linspace(0.1, 1, 20), "method": name, name: [name, "b"] * 10})
    study = Study.from_frame(frame)
    analysis = study.analyse(name)
    html = analysis._repr_html_()
    assert "<script" not in html
    assert "&lt;script&gt;alert(1)" in html
    assert "0.5500" in html
    assert html.count("<table") == html.count("</table>") > 0
    for text in [repr(analysis), repr(study), str(refusal(study.analyse, "other"))]:
        assert "<script>" in text
        assert "\x1b" not in text
