"""Saves one synthetic eye with Pillow and pynrrd in the encodings that the tests cannot write themselves."""

from pathlib import Path

import nrrd
import numpy as np
from PIL import Image

FOLDER = Path(__file__).parent / "fixtures"


def main() -> None:
    # The same shape as `eye(0)` in scenario.rs.
    rows, columns = np.mgrid[:48, :64]
    squared = (columns - 30) ** 2 + (rows - 24) ** 2
    labels = ((squared < 18**2).astype(np.uint8) + (squared < 9**2)).astype(np.uint8)
    refuge = np.array([255, 128, 0], np.uint8)[labels]
    colours = np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]], np.uint8)[labels]

    Image.fromarray(refuge).save(FOLDER / "refuge.jpg", quality=85)
    Image.fromarray(colours).save(FOLDER / "colours.jpg", quality=95, subsampling=0)
    Image.fromarray(np.where(labels > 0, 255, 0).astype(np.uint8)).save(FOLDER / "disc.jpg", quality=70)
    in_square = (rows >= 19) & (rows < 29) & (columns >= 21) & (columns < 31)
    viridis = np.array([[68, 1, 84], [253, 231, 37]], np.uint8)[in_square.astype(int)]
    Image.fromarray(viridis).save(FOLDER / "viridis.jpg", quality=75)
    Image.fromarray(refuge).save(FOLDER / "refuge.gif")
    Image.fromarray(np.minimum(labels + (labels > 0), 2)).save(FOLDER / "no-rim.gif")
    Image.fromarray(labels).save(FOLDER / "labels.gif")
    Image.fromarray(labels).save(FOLDER / "labels.bmp")
    Image.fromarray(labels).save(FOLDER / "labels.tif", compression="tiff_lzw")
    Image.fromarray(labels.astype(np.uint16)).save(FOLDER / "labels-16-bit.png")
    nrrd.write(str(FOLDER / "labels.nrrd"), labels.T)


if __name__ == "__main__":
    main()
