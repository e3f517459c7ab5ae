"""Writes a seeded cohort with the usual Python libraries: make_masks.py KIND COUNT SEED FOLDER."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import SimpleITK as sitk
from PIL import Image

Pair = tuple[np.ndarray, np.ndarray]
SPACING_MM = (0.8, 0.8, 2.5)
JPEG_GREYS = np.array([0, 128, 255], np.uint8)


def paint(labels: np.ndarray, label: int, centre: np.ndarray, radii: np.ndarray, waves: np.ndarray) -> None:
    """An ellipsoid whose radius ripples along each axis by `waves`: rows of height, frequency and phase."""
    box = tuple(
        slice(max(0, int(c - 1.6 * r)), min(n, int(c + 1.6 * r) + 1))
        for c, r, n in zip(centre, radii, labels.shape, strict=True)
    )
    axes = [(axis - c) / r for axis, c, r in zip(np.ogrid[box], centre, radii, strict=True)]
    ripple = sum(
        height * np.sin(frequency * axes[k % len(axes)] + phase) for k, (height, frequency, phase) in enumerate(waves)
    )
    labels[box][sum(axis**2 for axis in axes) < (1 + ripple) ** 2] = label


def pair(rng: np.random.Generator, shape: tuple[int, ...], blobs: list[tuple[np.ndarray, np.ndarray]]) -> Pair:
    def waves(height: float) -> np.ndarray:
        return np.column_stack([rng.normal(0, height, 6), rng.uniform(1, 6, 6), rng.uniform(0, 7, 6)])

    truth, pred = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for label, (centre, radii) in enumerate(blobs, start=1):
        form = waves(0.03)
        paint(truth, label, centre, radii, form)
        paint(pred, label, centre, radii * rng.normal(1, 0.03), np.vstack([form, waves(0.02)]))
    if rng.random() < 0.2:
        pred[tuple(slice(start, start + 6) for start in rng.integers(0, np.array(shape) - 6))] = 1
    return truth, pred


def eye(rng: np.random.Generator, shape: tuple[int, int]) -> Pair:
    centre, radii = np.array(shape) * rng.normal(0.5, 0.04, 2), shape[0] * rng.normal(0.13, 0.01, 2)
    return pair(rng, shape, [(centre, radii), (centre, radii * rng.uniform(0.3, 0.7))])


def organs(rng: np.random.Generator, shape: tuple[int, int, int], sizes: list[float]) -> Pair:
    return pair(rng, shape, [(np.array(shape) * rng.uniform(0.25, 0.75, 3), np.array(shape) * size) for size in sizes])


def speckled(rng: np.random.Generator) -> Pair:
    truth, pred = eye(rng, (664, 798))
    return truth, np.where(rng.random(pred.shape) < 0.02, rng.integers(0, 3, pred.shape), pred).astype(np.uint8)


def fundus(rng: np.random.Generator) -> Pair:
    return eye(rng, (664, 798))


def volume(rng: np.random.Generator) -> Pair:
    return organs(rng, (256, 256, 128), [0.28, 0.18, 0.12, 0.06])


KINDS: dict[str, tuple[Callable[[np.random.Generator], Pair], str]] = {
    "png": (fundus, ".png"),
    "bmp": (fundus, ".bmp"),
    "tiff": (fundus, ".tif"),
    "gif": (fundus, ".gif"),
    "jpeg": (fundus, ".jpg"),
    "npy": (fundus, ".npy"),
    "npz": (fundus, ".npz"),
    "speckled": (speckled, ".png"),
    "large-image": (lambda rng: eye(rng, (1934, 2576)), ".png"),
    "tiny": (lambda rng: eye(rng, (48, 48)), ".png"),
    "nifti": (volume, ".nii.gz"),
    "nrrd": (volume, ".nrrd"),
    "mha": (volume, ".mha"),
    "many-labels": (lambda rng: organs(rng, (256, 256, 128), list(np.linspace(0.07, 0.03, 100))), ".nii.gz"),
    "large-volume": (lambda rng: organs(rng, (512, 512, 300), [0.28, 0.18, 0.12, 0.06]), ".nii.gz"),
}


def save(path: Path, labels: np.ndarray) -> None:
    if path.suffix == ".gz":
        nibabel.save(nibabel.Nifti1Image(labels, np.diag([*SPACING_MM, 1])), path)
    elif path.suffix == ".nrrd":
        nrrd.write(str(path), labels, {"spacings": SPACING_MM}, compression_level=6)
    elif path.suffix == ".mha":
        image = sitk.GetImageFromArray(labels.T)
        image.SetSpacing(SPACING_MM)
        sitk.WriteImage(image, path, useCompression=True)
    elif path.suffix == ".jpg":
        Image.fromarray(JPEG_GREYS[labels]).save(path, quality=95)
    elif path.suffix == ".npz":
        np.savez_compressed(path, mask=labels.astype(np.float64))
    elif path.suffix == ".npy":
        np.save(path, labels)
    else:
        Image.fromarray(labels).save(path, **({"compression": "tiff_lzw"} if path.suffix == ".tif" else {}))


def main(kind: str, count: int, seed: int, folder: Path) -> None:
    rng, (make, extension) = np.random.default_rng(seed), KINDS[kind]
    rows = ["id,site,sex,age"]
    for index in range(count):
        for side, labels in zip(("truth", "pred"), make(rng), strict=True):
            (folder / side).mkdir(parents=True, exist_ok=True)
            save(folder / side / f"case_{index:06}{extension}", labels)
        rows.append(f"case_{index:06},{rng.choice(list('ABC'))},{rng.choice(list('FM'))},{rng.integers(20, 90)}")
    (folder / "cases.csv").write_text("\n".join(rows) + "\n")
    print(json.dumps({}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
