"""Real masks, against the values of MedPy, MONAI and surface-distance."""

import dataclasses

import nibabel
import numpy as np
import pytest
from PIL import Image
from support import read_rows

import segfair

# MONAI's NSD is a count too, but in float32.
TOLERANCES = {"dice": 1e-9, "iou": 1e-9, "nsd": 1e-7} | dict.fromkeys(
    ["hd", "hd95_max", "hd95_pooled", "hd95_surfel", "assd"], 1e-4
)


def assert_matches(scores, rows):
    assert len(scores) == len(rows) > 0
    for row in rows:
        found = scores[row.get("id"), row["structure"]]
        assert found["status"] == row["status"], row
        for name, tolerance in TOLERANCES.items() if row["status"] == "ok" else []:
            assert abs(found[name] - float(row.get(name) or row["nsd_2"])) <= tolerance, (name, row)


@pytest.mark.parametrize(("name", "truth", "pred"), [("drishti", "truth", "posal"), ("papila", "model-a", "model-b")])
def test_eyes_as_arrays_and_as_folders(data, name, truth, pred):
    truth, pred, study = data / name / truth, data / name / pred, segfair.Study(labels="optic")
    for path in sorted(truth.glob("*.png")):
        study.add(path.stem, np.asarray(Image.open(path)), np.asarray(Image.open(pred / path.name)))
    frame, from_files = study.to_frame(), segfair.Study.from_folders(truth, pred, labels="optic").to_frame()
    assert_matches(frame.set_index(["id", "structure"]).to_dict("index"), read_rows(data / name / "expected.csv"))
    assert frame.loc[:, "id":"nsd_tolerance"].equals(from_files.loc[:, "id":"nsd_tolerance"])


def test_the_spine_as_nibabel_gives_it_and_as_paths(data):
    paths = data / "spine" / "ref.nii.gz", data / "spine" / "pred.nii.gz"
    truth, pred = map(nibabel.load, paths)
    for scores in [segfair.score(truth.dataobj, pred.get_fdata(), truth.header.get_zooms()), segfair.score(*paths)]:
        by_row = {(None, str(name)): dataclasses.asdict(own) for name, own in scores.items()}
        assert_matches(by_row, read_rows(data / "spine" / "expected.csv"))


def test_the_lesions_dice(data):
    frame = segfair.Study.from_folders(data / "lesions" / "truth", data / "lesions" / "pred").to_frame()
    expected = {row["id"]: float(row["dice"]) for row in read_rows(data / "lesions" / "expected.csv")}
    assert frame.set_index("id")["dice"].to_dict() == pytest.approx(expected, abs=1e-9)


def test_nnunets_own_summaries(data):
    study = segfair.Study.from_tables(data / "nnunet" / "nnUNetTrainer_50epochs__nnUNetPlans__3d_fullres")
    means = study.analyse([], metrics="dice").means.set_index("structure")["mean"]
    assert (len(study), means.round(6).to_dict()) == (104, {"Anterior": 0.897801, "Posterior": 0.880189})
