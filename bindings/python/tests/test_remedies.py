"""Each argument that a message offers is pasted back, and must lead to the right value."""

import numpy as np
import pandas as pd
import pytest
from support import box, command, folder, follow, offered, refusal, save, two_boxes

import segfair
from segfair import Study


def mean_dice(study):
    return study.to_frame().groupby(["method", "structure"], sort=False)["dice"].mean().tolist()


@pytest.fixture
def truth(tmp_path):
    return folder(tmp_path / "truth", box())


def volume(shift=0):
    return box(shift, shape=(6, 24, 32)).T


def test_missing(truth, tmp_path):
    pred = folder(tmp_path / "pred", box(3), count=4)
    assert mean_dice(follow("missing", Study.from_folders, truth, pred)) == [0.75 * 4 / 6]
    assert mean_dice(follow("missing", Study.from_folders, truth, pred, choice=1)) == [0.75]


def test_a_prediction_that_fails_in_the_run_loses_no_scores(tmp_path):
    truth, pred = folder(tmp_path / "truth", box(), count=8), folder(tmp_path / "pred", box(3), count=8)
    (pred / "case5.png").write_bytes(b"no picture")
    problem = refusal(Study.from_folders, truth, pred)
    assert "case5.png" in str(problem)
    assert [case["id"] for case in problem.study.failed_cases] == ["case5"]
    assert mean_dice(problem.study) == mean_dice(follow("missing", Study.from_folders, truth, pred)) == [0.75 * 7 / 8]


def test_labels_of_arrays():
    assert follow("labels", segfair.score, box(), box(3, 255))["mask"].dice == 0.75
    assert follow("labels", Study().add, "a", box(), box(3, 255))["mask"].dice == 0.75


def test_exchanged_labels_raise_the_command_lines_doubt(tmp_path):
    truth, pred = folder(tmp_path / "truth", two_boxes()), folder(tmp_path / "pred", two_boxes(3, (2, 1)))
    problem = refusal(Study.from_folders, truth, pred)
    assert str(problem).split(". Give")[0] in command("score", "--truth", truth, "--pred", pred, status=2)
    assert mean_dice(follow("doubt", Study.from_folders, truth, pred)) == [0.75, 1]
    assert mean_dice(problem.study) == mean_dice(follow("doubt", Study.from_folders, truth, pred, choice=1)) == [0, 0]

    both = {"good": folder(tmp_path / "good", two_boxes()), "it's": pred}
    assert mean_dice(follow("doubt", Study.from_folders, truth, both)) == [1, 1, 0.75, 1]
    assert "good, it's" in str(refusal(Study.from_folders, truth, both, method_labels={"its": "optic"}))


def test_inverted_truth(tmp_path):
    truth, pred = folder(tmp_path / "truth", 255 - box(value=255)), folder(tmp_path / "pred", box(3, 255))
    assert mean_dice(follow("labels", Study.from_folders, truth, pred)) == [0.75]


def test_labels_that_the_files_do_not_fit(truth, tmp_path):
    pred = folder(tmp_path / "pred", box(3, 7))
    problem = refusal(Study.from_folders, truth, pred, labels="organ=1,background=0")
    assert "labels=" in str(problem)
    assert mean_dice(Study.from_folders(truth, pred, truth_labels={"organ": 1}, pred_labels={"organ": 7})) == [0.75]


def test_threshold(truth, tmp_path):
    soft = box(3) * 0.6 + np.random.default_rng(0).uniform(0, 0.4, box().shape)
    assert mean_dice(follow("threshold", Study.from_folders, truth, folder(tmp_path / "pred", soft, ".npy"))) == [0.75]
    assert [own.dice for own in segfair.score(box(), soft, threshold=0.5).values()] == [0.75]


def test_side_threshold(tmp_path):
    truth, pred = folder(tmp_path / "truth", two_boxes()), folder(tmp_path / "pred", two_boxes(3))
    problem = refusal(Study.from_folders, truth, pred, threshold=2)
    assert problem.remedy["kind"] == "side_threshold"
    assert "truth_threshold= or pred_threshold=" in str(problem)
    assert mean_dice(Study.from_folders(truth, pred, truth_threshold=2, pred_threshold=2)) == [1]


def test_axes(tmp_path):
    paths = [save(tmp_path / name, box(shift, shape=(40, 24, 32))) for name, shift in [("a.npy", 0), ("b.npy", 3)]]
    assert mean_dice(follow("axes", Study.from_folders, *paths)) == [0.75]


def test_key(truth, tmp_path):
    (tmp_path / "pred").mkdir()
    for case in range(6):
        np.savez(tmp_path / "pred" / f"case{case}.npz", early=box(3), late=box(6))
    assert mean_dice(follow("key", Study.from_folders, truth, tmp_path / "pred")) == [0.75]


def test_resize(truth, tmp_path):
    doubled = folder(tmp_path / "doubled", np.kron(box(3), np.ones((2, 2), np.uint8)))
    assert mean_dice(follow("resize", Study.from_folders, truth, doubled)) == [0.75]
    centre = folder(tmp_path / "centre", box(3)[2:-2, 2:-2])
    assert mean_dice(follow("resize", Study.from_folders, truth, centre, choice=1)) == [0.75]


def test_place(tmp_path):
    paths = save(tmp_path / "a.nii", volume()), save(tmp_path / "b.nii", volume(3)[:26, :18])
    assert follow("place", segfair.score, *paths)[1].dice == 0.75


def test_transpose(tmp_path):
    truth, pred = box(shape=(32, 24, 32)).T, box(3, shape=(32, 24, 32)).T
    path = save(tmp_path / "a.nii", truth)
    assert follow("transpose", segfair.score, path, pred, axes="volume")[1].dice == 0.75
    assert follow("transpose", segfair.score, path, pred.T, axes="volume", choice=1)[1].dice == 0.75


def test_ignore_geometry(tmp_path):
    paths = save(tmp_path / "a.nii", volume(), (0.5, 1, 3)), save(tmp_path / "b.nii", volume(3), (2, 2, 2))
    found = follow("ignore_geometry", segfair.score, *paths)[1]
    assert (found.dice, found.hd) == (0.75, 1.5)


def test_spacing(tmp_path):
    paths = save(tmp_path / "a.npy", volume().T), save(tmp_path / "b.npy", volume(3).T)
    problem = refusal(segfair.score, *paths, (1, 0.5), axes="volume")
    assert problem.remedy["kind"] == "spacing"
    assert "spacing=" in str(problem)
    assert segfair.score(*paths, (3, 1, 0.5), axes="volume")[1].hd == 1.5


def test_ignore_label(tmp_path):
    marked = box()
    marked[6:16, 20:23] = 255
    truth, pred = folder(tmp_path / "truth", marked + two_boxes(values=(0, 2))), folder(tmp_path / "pred", two_boxes(3))
    # 9 columns are shared, of the truth's 12 and the 9 that are left of the prediction.
    assert mean_dice(follow("doubt", Study.from_folders, truth, pred)) == pytest.approx([18 / 21, 1], abs=1e-15)
    assert segfair.score(marked, box(3), ignore_labels=255)[1].dice == 18 / 21


def test_same_structures(tmp_path):
    for side, names, shift in [("truth", ["liver", "spleen"], 0), ("pred", ["hepar", "lien"], 3)]:
        for value, name in enumerate(names, start=1):
            for case in range(6):
                save(tmp_path / side / f"case{case}" / f"{name}.png", (two_boxes(shift) == value).view(np.uint8))
    assert mean_dice(follow("same_structures", Study.from_folders, tmp_path / "truth", tmp_path / "pred")) == [0.75, 1]


def test_id_column_and_table(truth, tmp_path):
    pred, ids = folder(tmp_path / "pred", box(3)), [f"case{case}" for case in range(6)]
    cases = pd.DataFrame({"first_id": ids, "second_id": ids[::-1], "age": range(6)})
    assert follow("id_column", Study.from_folders, truth, pred, cases).to_frame()["age"].tolist() == list(range(6))
    study = Study.from_folders(truth, pred)
    assert follow("id_column", study.with_cases, cases).to_frame()["age"].tolist() == list(range(6))
    assert "leave it out" in str(refusal(Study.from_folders, truth, pred, pd.DataFrame({"id": ["x"], "sex": ["F"]})))


def scores(ids, dice, **columns):
    return pd.DataFrame({"id": ids, "dice": dice, **columns})


def test_missing_in_tables():
    tables = {"a": scores([1, 2, 3, 4], 0.5), "b": scores([1, 2, 3], 1.0)}
    assert mean_dice(follow("missing", Study.from_tables, tables)) == [0.5, 0.75]
    assert mean_dice(follow("missing", Study.from_tables, tables, choice=1)) == [0.5, 1]


def test_missing_in_a_loop():
    study = Study()
    for method, ids in [("a", [1, 2, 3]), ("b", [3, 4, 5])]:
        for case in ids:
            study.add(case, box(), box(), method=method)
    assert 'study.missing = "zero"' in str(refusal(study.analyse))
    study.missing = "zero"
    assert mean_dice(study) == [0.6, 0.6]
    study.missing = "skip"
    assert study.ids == ["3"]


def test_rename_methods():
    tables = [scores([1, 2], 0.5, method="unet"), scores([3, 4], 1.0, method="U-Net")]
    assert mean_dice(follow("rename", Study.from_tables, tables)) == [0.75]


def test_rename_structures():
    tables = [scores([1, 2], 0.5, method="m", structure="liver"), scores([3, 4], 1.0, method="m", structure="hepar")]
    assert mean_dice(follow("rename", Study.from_tables, tables)) == [0.75]
    assert mean_dice(follow("rename", Study.from_tables, tables, choice=1)) == [0.5, 1]


def test_rename_sites():
    tables = [scores([1, 2], 0.5, method="m", site="north"), scores([1, 2], 1.0, method="m", site="south")]
    cases = pd.DataFrame({"id": [1, 2, 1, 2], "site": ["N", "N", "S", "S"], "sex": ["F", "F", "M", "M"]})
    assert "rename_sites={old: new}" in str(refusal(Study.from_tables, tables, cases))
    study = Study.from_tables(tables, cases, rename_sites={"north": "N", "south": "S"})
    assert study.to_frame().groupby("sex")["dice"].mean().to_dict() == {"F": 0.5, "M": 1}


def test_sites():
    study = follow("sites", Study.from_tables, [scores([1, 2], 0.5, method="m"), scores([1, 2], 1.0, method="m")])
    assert (len(study), mean_dice(study)) == (4, [0.75])


def test_patient():
    ids = [f"ct{patient}_{number:03}" for patient in range(12) for number in range(30)]
    study = Study.from_frame(scores(ids, 0.5, sex=["F"] * 180 + ["M"] * 180))
    problem = refusal(study.analyse(resamples=0).shareable)
    counts = [study.analyse(resamples=0, **choice).shareable().to_dict()["patients"] for choice in offered(problem)]
    assert (problem.remedy["kind"], counts) == ("patient", [12, 360])


def test_skip_unreadable(truth, tmp_path):
    generated = folder(tmp_path / "generated", box(3))
    (generated / "case0.png").write_bytes(b"no picture")
    [choice] = offered(refusal(segfair.quality, truth, generated))
    assert segfair.quality(truth, generated, **choice).to_dict()["generated_count"] == 5
    assert "features=" in str(refusal(segfair.quality, truth, truth, preprocessing="fid"))


def test_a_methods_name_in_a_printed_table():
    table = "Method,Overall Dice,Female Dice,Male Dice\nU-Net,0.750,0.500,1.000\nSAM,0.700,0.600,0.800\n"
    frame = scores(range(20), [0.5, 1.0] * 10, sex=["Female", "Male"] * 10)
    assert "scores={name: table}" in str(refusal(segfair.check, table, scores=frame))
    found = segfair.check(table, scores={"U-Net": frame})
    assert [own["recomputed"] for own in found.tables[0]["scores"][:3]] == [0.75, 0.5, 1]
