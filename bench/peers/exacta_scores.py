"""Times exacta from files to Dice, HD95 and ASSD on the first cases of a cohort: exacta_scores.py FOLDER LIMIT."""

import json
import sys
import time
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import SimpleITK as sitk
import torch
from exacta.functional import evaluate
from PIL import Image


def read(path: Path) -> tuple[np.ndarray, tuple[float, ...]]:
    """In C order, which exacta is fastest on."""
    if path.suffix == ".gz":
        image = nibabel.load(path)
        return np.asarray(image.dataobj).T, tuple(float(mm) for mm in reversed(image.header.get_zooms()))
    if path.suffix == ".nrrd":
        voxels, header = nrrd.read(str(path), index_order="C")
        return voxels, tuple(float(mm) for mm in reversed(header["spacings"]))
    if path.suffix == ".mha":
        image = sitk.ReadImage(path)
        return sitk.GetArrayFromImage(image), tuple(reversed(image.GetSpacing()))
    if path.suffix == ".jpg":
        greys = np.array(Image.open(path))
        return (greys > 64).view(np.uint8) + (greys > 191).view(np.uint8), (1.0, 1.0)
    if path.suffix == ".npz":
        return np.load(path)["mask"].astype(np.uint8), (1.0, 1.0)
    return (np.load(path) if path.suffix == ".npy" else np.array(Image.open(path))), (1.0, 1.0)


def score(path: Path, label_count: int) -> float:
    (truth, spacing), (pred, _) = read(path), read(path.parent.parent / "pred" / path.name)
    batches = [torch.from_numpy(labels)[None] for labels in (pred, truth)]
    metrics = {name: {} for name in ("dice", "hd95", "assd")}
    found = evaluate(*batches, num_classes=label_count + 1, include_background=False, spacing=spacing, metrics=metrics)
    return found["dice"][0, 0].item()


def main(folder: Path, limit: int) -> None:
    torch.set_num_threads(1)
    paths = sorted((folder / "truth").iterdir())[:limit]
    label_count = int(read(paths[0])[0].max())
    # Untimed, so that the peer's first-call costs do not count against it.
    first_dice = score(paths[0], label_count)
    start = time.perf_counter()
    for path in paths:
        score(path, label_count)
    print(json.dumps({"msPerCase": 1000 * (time.perf_counter() - start) / len(paths), "firstDice": first_dice}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
