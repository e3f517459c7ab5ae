"""Masks whose scores can be worked out on paper, and the command line to compare with."""

import ast
import csv
import re
import subprocess
import sys

import nibabel
import numpy as np
import pytest
from PIL import Image

import segfair

COMMAND = [sys.executable, "-m", "segfair"]


def command(*arguments, status=0):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stderr
    return done.stdout if status < 2 else done.stderr


def box(shift=0, value=1, shape=(24, 32)):
    """10 rows of 12, so that a shift of 3 leaves Dice 0.75."""
    labels = np.zeros(shape, np.uint8)
    labels[..., 6:16, 8 + shift : 20 + shift] = value
    return labels


def two_boxes(shift=0, values=(1, 2)):
    """The second stays where it is."""
    labels = box(shift, values[0])
    labels[18:22, 2:8] = values[1]
    return labels


def blobs(seed, shape):
    """Three labels with ragged edges, and nothing that is symmetric."""
    rng = np.random.default_rng(seed)
    axes = np.meshgrid(*[np.linspace(-1, 1, side) for side in shape], indexing="ij")
    radius = np.sqrt(sum((axis - rng.uniform(-0.2, 0.2)) ** 2 for axis in axes)) + rng.normal(0, 0.04, shape)
    return (radius < 0.8).astype(np.uint8) + (radius < 0.5) + (radius < 0.3)


def dice(truth, pred):
    return 2 * np.sum(truth & pred) / (np.sum(truth) + np.sum(pred))


def save(path, labels, spacing=(1, 1, 1), origin=(0, 0, 0)):
    """A volume's array, spacing and origin are x first, as nibabel has them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        Image.fromarray(labels).save(path)
    elif path.suffix == ".npy":
        np.save(path, labels)
    else:
        image = nibabel.Nifti1Image(labels, nibabel.affines.from_matvec(np.diag(spacing), origin))
        image.header.set_xyzt_units("mm")
        nibabel.save(image, path)
    return path


def folder(path, labels, ending=".png", count=6, **geometry):
    for case in range(count):
        save(path / f"case{case}{ending}", labels, **geometry)
    return path


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def refusal(call, *arguments, **options):
    with pytest.raises(segfair.Problem) as caught:
        call(*arguments, **options)
    assert not re.search(r"(?<!\w)--[a-z]", str(caught.value)), "the message names a flag"
    return caught.value


def offered(problem):
    """The keyword arguments that a message offers with a value, in its order, as a user would paste them."""
    pattern = r'(\w+)=("[^"]*"|\{[^}]*"\}|\[[^]]*\]|True|False|[\d.]*\d)'
    return [{name: ast.literal_eval(value)} for name, value in re.findall(pattern, str(problem))]


def follow(kind, call, *arguments, choice=0, **options):
    """Makes a call that is refused, and again with the argument that the message offers."""
    problem = refusal(call, *arguments, **options)
    assert problem.remedy["kind"] == kind, problem
    return call(*arguments, **{**options, **offered(problem)[choice]})
