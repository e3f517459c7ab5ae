import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import box, command, folder, refusal, two_boxes

import segfair
from segfair import Study


def statistics(analysis):
    report = analysis.to_dict()
    return report["overall"], report["attributes"], report["summary"]


def test_folders_give_the_command_lines_per_case_file(study, flags, tmp_path):
    command("score", *flags, "--resamples", 0, "--per-case", tmp_path / "theirs.csv")
    study.save(tmp_path / "ours.csv")
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "theirs.csv").read_bytes()
    saved = pd.read_csv(tmp_path / "theirs.csv", converters={"dice": float})
    pd.testing.assert_frame_equal(study.to_frame(), saved, check_dtype=False, rtol=1e-12)
    assert study.to_frame()["dice"].tolist() == saved["dice"].tolist()


def test_a_loop_gives_what_the_folders_give(study, cohort, methods):
    looped, cases = Study(labels="optic"), pd.read_csv(cohort / "cases.csv", index_col=0)
    for case, attributes in cases.sort_index().iterrows():
        truth = np.array(Image.open(cohort / "truth" / f"{case}.png"))
        for method in methods:
            looped.add(case, truth, np.array(Image.open(method / f"{case}.png")), attributes, method=method.name)
    options = {"by": ["site", "sex"], "metrics": ["dice", "hd95", "vertical-cdr-error"], "resamples": 200}
    assert statistics(looped.analyse(**options)) == statistics(study.analyse(**options))


def test_a_frame_a_file_and_a_pickle_give_the_study_back(study, tmp_path):
    study.save(tmp_path / "scores.csv")
    expected = study.analyse(resamples=200).to_dict()
    copies = [Study.from_frame(study.to_frame()), Study.from_tables(tmp_path / "scores.csv"), Study.from_tables(study)]
    for again in [*copies, pickle.loads(pickle.dumps(study))]:
        assert again.analyse(resamples=200).to_dict() == expected


def test_an_empty_case_and_a_lacking_one_are_counted():
    study = Study()
    study.add("empty", box(value=0), box(value=0), method="a")
    study.add("mean", two_boxes(values=(10, 2)), box(3, 10), method="a")
    study.add("empty", box(value=0), box(value=2), method="b")
    frame = study.to_frame()
    assert (study.ids, study.structures) == (["empty", "mean"], ["2", "10"])
    assert frame["status"].tolist() == ["absent", "absent", "missed", "ok", "invented", "absent", "missed", "missed"]
    assert [(case["id"], case["method"], case["scored_as_missed"]) for case in study.failed_cases] == [
        ("mean", "b", True)
    ]


def test_a_mistake_is_refused_as_it_is_added_and_changes_nothing():
    study = Study()
    assert (len(study), study.ids, repr(study)) == (0, [], "<segfair.Study: 0 added so far>")
    assert "no case has a score" in str(refusal(study.analyse))
    study.add(1, box(), box(3), {"sex": "F"})
    assert "already has scores" in str(refusal(study.add, 1.0, box(), box()))
    assert 'another "sex"' in str(refusal(study.add, "1", box(), box(), {"sex": "M"}, method="other"))
    assert "spacing" in str(refusal(study.add, 2, box(), box(), spacing=(1, 1)))
    assert "no id" in str(refusal(study.add, None, box(), box()))
    with pytest.raises(TypeError, match="batch"):
        study.add(["a", "b"], box(), box())
    assert study.to_frame()[["id", "dice", "sex"]].values.tolist() == [["1", 0.75, "F"]]


def test_a_study_grows_after_it_was_analysed_and_its_copies_do_not():
    study = Study()
    study.add(1, box(), box(3), {"sex": "F"})
    before, copies = study.analyse(), [pickle.loads(pickle.dumps(study)), copy.deepcopy(study)]
    study.add_scores("1_2", segfair.score(box(), box()))
    assert [before.to_dict()["cases"], study.analyse().to_dict()["cases"], *map(len, copies)] == [1, 2, 1, 1]
    assert study.to_frame()["sex"].isna().tolist() == [False, True]


def test_a_complete_study_says_how_to_add_to_it(tmp_path):
    old = Study.from_folders(folder(tmp_path / "truth", box()), folder(tmp_path / "pred", box(3)), labels=[1])
    assert "Study.from_tables([old, new])" in str(refusal(old.add, "case0", box(), box()))
    new = Study()
    for case in old.ids:
        new.add(case, box(), box(), method="new")
    assert Study.from_tables([old, new]).to_frame().groupby("method")["dice"].mean().to_dict() == {
        "pred": 0.75,
        "new": 1,
    }


@pytest.mark.parametrize("index", [None, "case", ""])
def test_pandas_cells_mean_what_they_show(index):
    cases = pd.DataFrame(
        {
            "case": [7.0, 8.0, 9.0, 10.0],
            "sex": pd.Categorical(["F", None, "M", "F"]),
            "grade": [1, np.nan, 2, 2],
            "visits": pd.array([1, 2, None, 2], dtype="Int64"),
            "smoker": pd.array([True, None, False, True], dtype="boolean"),
            "code": ["007", "7", None, "7"],
            "town": ["a;b", 'c, "d"', "=1+1", "é\n東"],
            "dose": np.float32([0.1, 0.1, 0.3, np.nan]),
        }
    )
    if index is not None:
        cases = cases.astype({"case": int}).astype({"case": str}).set_index("case").rename_axis(index or None)
    study = Study()
    for case in range(7, 11):
        study.add(np.int64(case), box(), box(3))
    frame = study.with_cases(cases.iloc[::-1]).to_frame().astype(object)
    frame = frame.where(frame.notna(), "-")
    assert frame["id"].tolist() == ["7", "8", "9", "10"]
    assert frame["sex"].tolist() == ["F", "-", "M", "F"]
    assert frame["grade"].tolist() == [1, "-", 2, 2]
    assert frame["visits"].tolist() == [1, 2, "-", 2]
    assert frame["smoker"].tolist() == ["True", "-", "False", "True"]
    assert frame["code"].tolist() == ["007", "7", "-", "7"]
    assert frame["town"].str.split().tolist() == cases["town"].str.split().tolist()
    assert frame["dose"].tolist() == [0.1, 0.1, 0.3, "-"]


def test_another_tools_frame_is_read_as_its_file_is(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"subject": range(40), "Dice_liver": rng.random(40), "Dice_spleen": rng.random(40) * 1e-5})
    frame["sex"] = ["F", "M"] * 20
    frame.to_csv(tmp_path / "scores.csv", index=False)
    theirs = json.loads(command("compare", tmp_path / "scores.csv", "--json"))
    ours = Study.from_frame(frame).analyse()
    assert ours.to_dict()["attributes"] == theirs["attributes"]
    expected = frame.groupby("sex")["Dice_liver"].mean().tolist()
    assert ours.means.query("attribute == 'sex' and structure == 'liver'")["mean"].tolist() == pytest.approx(expected)


def test_bad_tables_are_refused():
    assert "Dice" in str(refusal(Study.from_frame, pd.DataFrame({"id": [1], "sex": ["F"]})))
    assert "scores.csv" in str(refusal(Study.from_frame, pd.DataFrame()))
    assert "0 to 1" in str(refusal(Study.from_frame, pd.DataFrame({"id": [1, 2, 3], "dice": [0.5, 0.5, -1]})))
    assert "no scores" in str(refusal(Study.from_tables, []))
    with pytest.raises(TypeError, match="DataFrame or a path"):
        Study.from_tables([{"id": 1}])


def test_no_output_replaces_an_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, pred = folder(tmp_path / "truth", box()), folder(tmp_path / "pred", box(3))
    (tmp_path / "cases.csv").write_text("id,sex\ncase0,F\n")
    study = Study.from_folders("truth", "pred", "cases.csv")
    study.save("scores.csv")
    looped = Study()
    looped.add("case0", truth / "case0.png", pred / "case0.png")
    kept = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    monkeypatch.chdir(truth)
    analysis = pickle.loads(pickle.dumps(study.analyse()))
    for save in [study.save, analysis.save, analysis.save_per_case, Study.from_tables(study).save]:
        assert "among the inputs" in str(refusal(save, "../cases.csv"))
    assert "among the inputs" in str(refusal(looped.save, "case0.png"))
    assert "among the inputs" in str(refusal(looped.with_cases("../cases.csv").save, "../cases.csv"))
    assert "among the inputs" in str(refusal(Study.from_tables("../scores.csv").save, "../scores.csv"))
    assert "no folder" in str(refusal(study.save, "nowhere/scores.csv"))
    assert kept == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
