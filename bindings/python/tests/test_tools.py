"""The table check, the quality scores and sampling."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import command, refusal

import segfair

PAPER = Path(__file__).parents[3] / "assets" / "fairdiff-tables.md"


def test_the_check_is_the_command_lines():
    theirs = json.loads(command("check", PAPER, "--json", status=1))
    for table in [PAPER, str(PAPER), PAPER.read_text(encoding="utf-8")]:
        found = pickle.loads(pickle.dumps(segfair.check(table)))
        assert (found.verdict, found.findings, found.review) == ("findings", theirs["findings"], theirs["review"])
    assert str(found) == command("check", PAPER, status=1)


def test_the_check_uses_group_sizes():
    table = "Method,Overall Dice,Male Dice,Female Dice\nU-Net,0.820,0.800,0.900\n"
    assert segfair.check(table, sizes={"Male": 80, "Female": 20}).verdict == "consistent"
    assert segfair.check(table, sizes=["Male=20,Female=80"]).verdict == "findings"
    assert "fit no table" in str(refusal(segfair.check, table, sizes={"Old": 1, "Young": 2}))
    assert "no table of numbers" in str(refusal(segfair.check, "only\nwords"))
    assert "nowhere.tex" in str(refusal(segfair.check, "nowhere.tex"))


def test_quality_of_features_matches_brute_force_and_the_command_line(tmp_path):
    rng = np.random.default_rng(0)
    real, generated = rng.normal(size=(90, 6)), rng.normal(0.3, size=(70, 6)).astype(np.float32)
    cases = pd.DataFrame({"sex": ["F", "M", "M"] * 30})
    found = segfair.quality(np.asfortranarray(real), generated, cases=cases, k=3, draws=40, seed=2)

    np.save(tmp_path / "real.npy", real)
    np.save(tmp_path / "generated.npy", generated)
    cases.to_csv(tmp_path / "cases.csv", index=False)
    files = [
        part for name in ["real.npy", "generated.npy", "cases.csv"] for part in (f"--{name[:-4]}", tmp_path / name)
    ]
    theirs = json.loads(command("quality", *files, "-k", 3, "--draws", 40, "--seed", 2, "--json"))
    for key in ["mmd", "cov", "fid", "kid", "baseline", "groups"]:
        assert found.to_dict()[key] == theirs[key]

    distances = np.linalg.norm(real[:, None] - generated, axis=-1)
    radii = np.sort(np.linalg.norm(real[:, None] - real, axis=-1), axis=1)[:, 3]
    assert found.precision == (distances < radii[:, None]).any(axis=0).mean()
    frame = pickle.loads(pickle.dumps(found)).to_frame().query("metric == 'fid'")
    assert (frame["real_count"].tolist(), frame["value"].iloc[0]) == ([90, 30, 60], found.fid)


def test_bad_sets_are_refused():
    real = np.random.default_rng(0).normal(size=(20, 6))
    assert "mismatched dimensions" in str(refusal(segfair.quality, real, real[:, :5]))
    assert "finite" in str(refusal(segfair.quality, real, real * np.nan))
    assert "too few" in str(refusal(segfair.quality, real, real[:1]))
    assert "k is 0" in str(refusal(segfair.quality, real, real, k=0))


def test_samples_are_the_command_lines(tmp_path):
    command("sample", "--count", 4, "--seed", 3, "--steps", 10, "--out", tmp_path)
    samples = pickle.loads(pickle.dumps(segfair.sample(4, seed=3, steps=10, threads=1)))
    assert len(samples.ids) == 4
    for name, mask, cloud in zip(samples.ids, samples.masks, samples.clouds, strict=True):
        np.testing.assert_array_equal(mask, Image.open(tmp_path / "masks" / f"{name}.png"))
        np.testing.assert_allclose(cloud, np.loadtxt(tmp_path / "clouds" / f"{name}.xyz"), atol=1e-3)
    frame = samples.to_frame()
    assert frame["area_cdr"].tolist() == [np.sum(mask == 2) / np.sum(mask > 0) for mask in samples.masks]

    by_outline = segfair.quality(tmp_path / "masks", samples.masks, features="outlines", labels="optic", k=1)
    assert (by_outline.mmd, by_outline.cov) == (0, 1)


def test_sampling_a_trained_model_by_group(cohort, tmp_path):
    model, masks = tmp_path / "model.safetensors", cohort / "truth"
    command("train", "--masks", masks, "--cases", cohort / "cases.csv", "--by", "site", "--steps", 300, "--out", model)
    counts = pd.read_csv(cohort / "cases.csv")["site"].value_counts()
    samples = segfair.sample(model=model, equal_scale=True, masks=masks, steps=5)
    assert counts.add(samples.to_frame()["site"].value_counts(), fill_value=0).tolist() == [counts.max()] * len(counts)
    assert "copy a training mask" in repr(samples)
    assert set(segfair.sample(2, model=model, group=counts.index[1]).to_frame()["site"]) == {counts.index[1]}


def test_bad_sampling_is_refused():
    assert "nobody" in str(refusal(segfair.sample, 1, group="nobody"))
    assert "count" in str(refusal(segfair.sample, -1))
    assert "nowhere" in str(refusal(segfair.sample, 1, model="nowhere.safetensors"))
    with pytest.raises(TypeError, match="give a count"):
        segfair.sample()
