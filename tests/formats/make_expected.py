"""Writes fixtures/ with the usual Python writers, and records what the usual Python readers see in each file.

Usage: python make_expected.py REFERENCE_DATA/formats
Needs numpy, pillow, tifffile, imagecodecs, nibabel, pynrrd, SimpleITK and openpyxl. The tests need only its output.
"""

import datetime
import gzip
import json
import shutil
import sys
import zlib
from pathlib import Path
from typing import Any

import imagecodecs
import nibabel
import nrrd
import numpy as np
import openpyxl
import SimpleITK as sitk
import tifffile
from PIL import Image, ImageOps

HERE = Path(__file__).parent
FIXTURES = HERE / "fixtures"
LPS_TO_RAS = np.array([-1.0, -1.0, 1.0])
COLOURS = np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]], np.uint8)
Facts = dict[str, Any]


def eye(rows: int, columns: int, shift: int = 0) -> np.ndarray:
    """Labels 0, 1 and 2, off centre so that a flip or a transposition shows."""
    y, x = np.mgrid[:rows, :columns]
    radius = np.hypot((y - 0.4 * rows) / rows, (x - 0.35 * columns - shift) / columns)
    return (radius < 0.3).astype(np.uint8) + (radius < 0.15)


def write_pictures() -> None:
    labels, large = eye(13, 19), eye(150, 203)
    indexed = Image.fromarray(labels)
    indexed.putpalette(COLOURS.tobytes())
    for extension in ("png", "bmp", "gif", "tif"):
        indexed.save(FIXTURES / f"palette.{extension}")
        Image.fromarray(labels * 127).save(FIXTURES / f"grey.{extension}")
    for extension in ("png", "bmp", "tif"):
        Image.fromarray(labels > 0).save(FIXTURES / f"binary.{extension}")
        Image.fromarray(COLOURS[labels]).save(FIXTURES / f"colours.{extension}")
    Image.fromarray(labels > 0).save(FIXTURES / "fax.tif", compression="group4")
    Image.fromarray(labels).save(FIXTURES / "lzw.tif", compression="tiff_lzw")
    Image.fromarray(labels).save(FIXTURES / "packbits.tif", compression="packbits")
    Image.fromarray(large).save(FIXTURES / "flat-grey.png")
    Image.fromarray(large.astype(np.uint16) * 300).save(FIXTURES / "flat-16-bit.png")
    Image.fromarray(COLOURS[large]).save(FIXTURES / "flat-colours.png", optimize=True)
    Image.fromarray(np.dstack([large] * 3)).save(FIXTURES / "flat-grey-as-rgb.png")
    # Blocks of 8 x 8 survive JPEG unchanged, so that decoders agree.
    blocks = Image.fromarray(np.kron(eye(5, 6) * 127, np.ones((8, 8), np.uint8)))
    blocks.save(FIXTURES / "blocks.jpg", quality=100)
    blocks.convert("RGB").save(FIXTURES / "blocks-progressive.jpg", quality=100, progressive=True)
    blocks.save(FIXTURES / "jpeg-named.png", format="JPEG", quality=100)

    write_tagged_pictures()

    volume = np.stack([eye(13, 19, shift) for shift in range(6)])
    tifffile.imwrite(FIXTURES / "pages.tif", volume.astype(np.int16) - 1, compression="zlib", byteorder=">")
    tifffile.imwrite(FIXTURES / "bool.tif", labels > 0)
    tifffile.imwrite(FIXTURES / "float.tif", labels / 2, bigtiff=True, tile=(16, 16), compression="zlib")
    planes = np.moveaxis(COLOURS[labels], -1, 0)
    tifffile.imwrite(FIXTURES / "planar.tif", planes, photometric="rgb", planarconfig="separate")
    calibration = {"spacing": 5, "unit": "mm", "axes": "ZYX"}
    tifffile.imwrite(FIXTURES / "imagej.tif", volume, imagej=True, resolution=(2, 4), metadata=calibration)
    for name, kind in {
        "imagej": {"imagej": True},
        "ome": {"ome": True},
        "shaped": {"photometric": "minisblack"},
    }.items():
        tifffile.imwrite(FIXTURES / f"hyperstack-{name}.refused", np.zeros((2, 5, 6, 7), np.uint8), **kind)


def write_arrays() -> None:
    labels = eye(7, 9)
    for name, dtype in {
        "bool": "?",
        "i8": "i1",
        "u16-big": ">u2",
        "i64": "<i8",
        "f16": "<f2",
        "f64-big": ">f8",
    }.items():
        np.save(FIXTURES / f"{name}.npy", (labels if "u" in dtype else -labels.astype(int)).astype(dtype))
    np.save(FIXTURES / "fortran.npy", np.asfortranarray(labels / 2))
    np.save(FIXTURES / "batch-of-one.npy", labels[None, :, :, None])
    np.savez(FIXTURES / "one.npz", labels, note=np.array({"never": "unpickled"}), seed=3)
    photo, mask = labels * 100, -labels.astype(float)
    common = {"gender": 0, "language": 1, "maritalstatus": -1, "race": 2}
    np.savez_compressed(FIXTURES / "fairseg.npz", slo_fundus=photo, disc_cup_mask=mask, age=61.5, ethnicity=1, **common)
    np.savez(FIXTURES / "fairseg-older.npz", fundus_slo=photo, disc_cup_borders=mask, age=21915, hispanic=0, **common)


def write_volumes() -> None:
    volume = np.stack([eye(7, 9, shift) for shift in range(5)]).T
    turn = np.array([[0, -0.6, 0.8], [1, 0, 0], [0, -0.8, -0.6]])
    affine = nibabel.affines.from_matvec(turn * [0.5, 0.75, 5], [-341.66461, 20, 7])
    nibabel.save(nibabel.Nifti1Image(volume, affine), FIXTURES / "oblique.nii.gz")
    nibabel.save(nibabel.Nifti2Image(volume.astype(np.float32), affine), FIXTURES / "version-2.nii")
    nibabel.save(nibabel.Nifti1Pair(volume.astype(np.int16), affine), FIXTURES / "pair.hdr")
    nibabel.save(nibabel.Nifti1Image(volume[:, 3:4], affine), FIXTURES / "one-slice.nii")
    nibabel.save(nibabel.Nifti1Image(volume * 0.5 + 3, affine, dtype=np.uint8), FIXTURES / "scaled.nii")
    qform = nibabel.Nifti1Image(volume.astype(">i2"), None, nibabel.Nifti1Header(endianness=">"), dtype=">i2")
    qform.set_qform(affine, 1)
    qform.header.set_xyzt_units("micron")
    nibabel.save(qform, FIXTURES / "qform-microns.nii")
    plain = gzip.decompress((FIXTURES / "oblique.nii.gz").read_bytes())
    (FIXTURES / "two-members.nii.gz").write_bytes(
        b"".join(gzip.compress(p, mtime=0) for p in (plain[:400], plain[400:]))
    )

    image = sitk.ReadImage(FIXTURES / "oblique.nii.gz")
    for name in ("itk.mha", "itk.nrrd", "itk-detached.mhd", "itk-detached.nhdr"):
        sitk.WriteImage(sitk.Cast(image, sitk.sitkInt16), FIXTURES / name, useCompression=True)
    sitk.WriteImage(sitk.Cast(image, sitk.sitkFloat32), FIXTURES / "itk-plain.mhd")
    space = {"space": "RAS", "space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
    for encoding in ("raw", "ascii", "bzip2"):
        nrrd.write(str(FIXTURES / f"{encoding}.nrrd"), volume.astype(">u2"), {"encoding": encoding, **space})


def write_tagged_pictures() -> None:
    """Files whose tags say how the stored bits are to be taken."""
    labels = eye(13, 19)
    binary, orientation, fill_order, photometric, t4_options, strip_rows = (
        Image.fromarray(labels > 0),
        274,
        266,
        262,
        292,
        278,
    )
    for code in range(2, 9):
        picture = binary if code % 2 else Image.fromarray(COLOURS[labels])
        picture.save(FIXTURES / f"turned-{code}.tif", tiffinfo={orientation: code}, compression="tiff_lzw")
    exif = Image.Exif()
    exif[orientation] = 6
    Image.fromarray(eye(150, 203)).save(FIXTURES / "turned.png", exif=exif)
    blocks = Image.fromarray(np.kron(eye(5, 6) * 127, np.ones((8, 8), np.uint8)))
    blocks.save(FIXTURES / "turned.jpg", quality=100, exif=exif)
    for name, compression, tags in [
        ("fax-huffman", "tiff_ccitt", {strip_rows: 5}),
        ("fax-3", "group3", {strip_rows: 5}),
        ("fax-3-2d", "group3", {t4_options: 1}),
        ("fax-3-2d-padded", "group3", {t4_options: 5}),
        ("fax-lowest-bit-first", "group4", {fill_order: 2, strip_rows: 5}),
        ("lzw-lowest-bit-first", "tiff_lzw", {fill_order: 2}),
        ("white-is-zero", "group4", {photometric: 0}),
    ]:
        binary.save(FIXTURES / f"{name}.tif", compression=compression, tiffinfo=tags)


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.append(["Read me", "Ages are in years"])
    sheet = book.create_sheet("Cases")
    for row in (["Cohort of 2024"], [], [None, "id", "sex", "age", "visit"]):
        sheet.append(row)
    sheet.append([None, "007", "Female ", 61.5, datetime.date(2024, 2, 1)])
    sheet.append([None, 27018, None, 0.1 + 0.2, None])
    sheet.merge_cells("C4:C5")
    book.save(FIXTURES / "cases.xlsx")


def grid(values: np.ndarray, steps: np.ndarray | None = None, origin: np.ndarray | None = None) -> Facts:
    """Of values with the columns last. `steps` has a row in RAS mm for each of columns, rows and slices."""
    size = [*values.shape[::-1], 1][:3]
    order = sorted(range(3), key=lambda axis: size[axis] == 1)
    dense = np.ascontiguousarray(values.astype("<f4") + np.float32(0))
    facts = {"size": [size[axis] for axis in order], "crc32": zlib.crc32(dense.tobytes())}
    if steps is not None:
        spacing = np.linalg.norm(steps[order], axis=1)
        facts["geometry"] = np.round([spacing, origin, *(steps[order] / spacing[:, None])], 6).tolist()
    return facts


def colours(rgba: np.ndarray, white: int = 255) -> Facts:
    """Applies the rules for alpha and colours that docs/formats.md states."""
    rgb, alpha = rgba[..., :3].astype(np.int64), rgba[..., 3]
    visible = {tuple(colour) for colour in rgb[alpha > 0]}
    if np.ptp(alpha) and (visible == {(0, 0, 0)} or (rgb == rgb[0, 0]).all()):
        return grid(alpha)
    if np.ptp(alpha):
        rgb[alpha == 0] = next(level for level in (0, white, *range(1, white)) if (level,) * 3 not in visible)
    if (rgb == rgb[..., :1]).all():
        return grid(rgb[..., 0])
    return grid((rgb >> (8 if white > 255 else 0)) @ [65536, 256, 1])


def see_picture(path: Path) -> Facts:
    if path.suffix == ".png" and path.read_bytes()[24:26] in (b"\x10\x02", b"\x10\x04", b"\x10\x06"):
        # Pillow drops the low byte of 16-bit colour, and libpng does not. A colour key is no alpha channel.
        deep, kind = imagecodecs.png_decode(path.read_bytes()), path.read_bytes()[25]
        alpha = np.ones(deep.shape[:2], int) if kind == 2 else deep[..., -1]
        return colours(np.dstack([deep[..., [0, 0, 0] if kind == 4 else [0, 1, 2]], alpha]), 65535)
    image = Image.open(path)
    if image.mode in ("RGB", "RGBA", "LA"):
        image.info.pop("transparency", None)
        return colours(np.array(image.convert("RGBA")))
    return grid(np.array(image.convert("L") if image.mode == "1" and image.format == "PNG" else image))


def see_as_shown(path: Path, bits: int) -> Facts:
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "RGB":
        return colours(np.array(image.convert("RGBA")))
    return grid(np.array(image) // (255 // (2**bits - 1) if image.mode == "L" else 1))


def see_tiff(path: Path) -> Facts:
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages[0]
        # tifffile gives the stored numbers, and Pillow what a viewer shows.
        is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and not tiff.is_shaped
        if is_inverted or path.name.startswith(("turned", "fax-", "lzw-")):
            return see_as_shown(path, page.bitspersample)
        values = np.stack([page.asarray() for page in tiff.pages]).squeeze()
        if page.samplesperpixel > 1:
            values = np.moveaxis(values, page.axes.index("S"), -1)
            return colours(np.dstack([values, np.ones(values.shape[:2], int)]))
        facts = grid(values)
        if tiff.is_imagej:
            facts["geometry"] = [[*(1 / pixels for pixels in page.resolution), tiff.imagej_metadata["spacing"]]]
        return facts


def see(path: Path) -> Facts | None:
    name = path.name
    if name in ("turned.png", "turned.jpg"):
        return see_as_shown(path, 8)
    if name.endswith((".png", ".bmp", ".gif", ".jpg")):
        return see_picture(path)
    if name.endswith((".tif", ".tiff")):
        return see_tiff(path)
    if name.endswith(".npy"):
        return grid(np.load(path).squeeze())
    if name.endswith(".npz"):
        arrays = np.load(path)
        return grid(arrays[next(key for key in arrays if key.startswith(("disc_cup", "arr_0")))])
    if name.endswith((".nii", ".nii.gz", ".hdr")):
        image = nibabel.load(path)
        affine = image.affine * {"micron": 1e-3}.get(image.header.get_xyzt_units()[0], 1)
        values = image.get_fdata().T
        facts = grid(values.reshape(-1, *values.shape[-3:])[0], affine[:3, :3].T, affine[:3, 3])
        return facts | {"crc32": grid(values.ravel()[None])["crc32"]}
    if name.endswith((".nrrd", ".nhdr")):
        values, header = nrrd.read(str(path), index_order="C")
        signs = 1 if header["space"] == "RAS" else LPS_TO_RAS
        return grid(values, header["space directions"] * signs, header["space origin"] * signs)
    if name.endswith((".mha", ".mhd")):
        image = sitk.ReadImage(path)
        steps = (np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()).T
        return grid(sitk.GetArrayFromImage(image), steps * LPS_TO_RAS, image.GetOrigin() * LPS_TO_RAS)
    return None


def record(folder: Path, out: Path) -> None:
    seen = ((path.relative_to(folder).as_posix(), see(path)) for path in sorted(folder.rglob("*")))
    out.write_text("".join(json.dumps({"path": path, **facts}) + "\n" for path, facts in seen if facts))


if __name__ == "__main__":
    shutil.rmtree(FIXTURES, ignore_errors=True)
    FIXTURES.mkdir()
    for write in (write_pictures, write_arrays, write_volumes, write_workbook):
        write()
    record(FIXTURES, HERE / "expected-fixtures.jsonl")
    record(Path(sys.argv[1]), HERE / "expected-reference.jsonl")
