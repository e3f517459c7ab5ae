import dataclasses
import math
import pickle

import numpy as np
import pytest
from PIL import Image
from support import blobs, box, command, dice, follow, read_rows, refusal, save, two_boxes

import segfair


def test_a_shifted_box_has_the_scores_worked_out_on_paper():
    found = segfair.score(box(), box(3), spacing=(2, 0.5))[1]
    assert (found.status, found.dice, found.iou, found.hd, found.unit) == ("ok", 0.75, 0.6, 1.5, "mm")
    assert found.truth_size == 120
    assert segfair.score(box().T, box(3).T, spacing=(2, 0.5))[1].hd == 6


def test_empty_masks_are_penalised_and_never_dropped():
    scores = segfair.score(box(value=1), box(value=2), labels=[1, 2, 3])
    assert [own.status for own in scores.values()] == ["missed", "invented", "absent"]
    assert [own.dice for own in scores.values()] == [0, 0, None]
    assert scores[1].hd95 == math.hypot(24, 32)
    assert segfair.score(box(value=0), box(value=0)) == {}


def test_structures_go_by_number_or_by_name():
    truth, pred = two_boxes(values=(10, 2)), two_boxes(3, values=(10, 2))
    scores = segfair.score(truth, pred)
    assert list(scores) == [2, 10]
    assert scores["10"] is scores[np.int64(10)] is scores[10]
    with pytest.raises(KeyError, match="labels="):
        scores[3]
    named = segfair.score(truth, pred, labels={"whole": range(1, 11), "core": np.uint8(2)})
    assert [(name, own.dice) for name, own in named.items()] == [("whole", dice(truth > 0, pred > 0)), ("core", 1)]
    assert named == segfair.score(truth, pred, labels="whole=1-10,core=2")
    assert list(segfair.score(two_boxes(), two_boxes(), labels="optic")) == ["cup", "rim", "disc"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "bBhHiIlLqQefdgFD")
def test_every_numeric_type_gives_the_same(code, order):
    truth, pred = blobs(1, (20, 30)), blobs(2, (20, 30))
    dtype = np.dtype(code).newbyteorder(order)
    scores = segfair.score(truth.astype(dtype), pred)
    assert scores == segfair.score(truth, pred.astype(dtype)) == segfair.score(truth, pred)
    assert scores[2].dice == dice(truth == 2, pred == 2)


def test_booleans_count_whatever_their_bytes():
    from_pillow = np.array(Image.fromarray(box(value=255)).convert("1"))
    assert from_pillow.view(np.uint8).max() == 255
    assert segfair.score(from_pillow, box(3) > 0)[1].dice == 0.75


def in_records(array):
    records = np.zeros(array.shape, [("flag", "u1"), ("label", "i4")])
    records["label"] = array
    return records["label"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "reversed fortran": lambda array: np.flip(np.asfortranarray(np.flip(array))),
    "upside down": lambda array: array[::-1].copy()[::-1],
    "stepped": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "cropped": lambda array: np.pad(array, 2)[(slice(2, -2),) * array.ndim],
    "rolled axes": lambda array: np.moveaxis(np.moveaxis(array, -1, 0).copy(), 0, -1),
    "swapped axes": lambda array: array.swapaxes(0, 1).copy().swapaxes(0, 1),
    "unaligned": in_records,
    "read-only": lambda array: np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape),
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("shape", [(21, 34), (9, 14, 17), (1, 9, 14, 17, 1)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_order_in_memory_changes_nothing(layout, shape):
    sides = [side for side in shape if side > 1]
    truth, pred = (blobs(seed, sides).reshape(shape).astype(np.int16) for seed in (3, 4))
    spacing = [3.0, 0.7, 1.1][: len(sides)]
    scores = segfair.score(LAYOUTS[layout](truth), LAYOUTS[layout](pred), spacing)
    assert scores == segfair.score(truth, pred, spacing)
    assert scores[1].dice == dice(truth == 1, pred == 1)


def test_a_broadcast_array_and_one_array_on_both_sides():
    for truth in [np.broadcast_to(box()[8], (5, 32)), np.broadcast_to(box()[:, 9:10], (24, 5))]:
        assert segfair.score(truth, truth.copy())[1].dice == segfair.score(truth, truth)[1].dice == 1


def test_arrays_and_paths_equal_the_command_line_in_every_column(tmp_path):
    truth, pred, spacing = blobs(5, (9, 14, 17)), blobs(6, (9, 14, 17)), (2.5, 0.75, 0.5)
    paths = [save(tmp_path / name, side.T, spacing[::-1]) for name, side in [("a.nii.gz", truth), ("b.nii.gz", pred)]]
    options = ["--hd95", "surfel", "--nsd-tolerance", 1, "--labels", "1=1,2=2,3=3"]
    command("score", "--truth", paths[0], "--pred", paths[1], "--per-case", tmp_path / "scores.csv", *options)
    rows = read_rows(tmp_path / "scores.csv")
    fields = [field.name for field in dataclasses.fields(segfair.StructureScore)]
    assert fields == list(rows[0])[3 : 3 + len(fields)]

    def value(cell):
        return None if cell == "" else cell if cell.isalpha() else float(cell)

    expected = {int(row["structure"]): segfair.StructureScore(*(value(row[name]) for name in fields)) for row in rows}
    choices = {"labels": [1, 2, 3], "hd95": "surfel", "nsd_tolerance": 1}
    for arguments in [(truth, pred, spacing), paths, map(str, paths), (*paths, spacing)]:
        assert segfair.score(*arguments, **choices) == expected
    assert segfair.score(paths[0], pred, axes="volume", **choices) == expected


def test_one_hot_arrays_are_questioned_and_then_read_rightly():
    truth, pred = two_boxes(), two_boxes(3)
    for count in (3, 7):
        for axis in (0, -1):
            one_hot = [np.moveaxis(np.eye(count, dtype=np.float32)[side], -1, axis) for side in (truth, pred)]
            for arrays in [one_hot, [side[None] for side in one_hot]]:
                assert follow("axes", segfair.score, *arrays, spacing=(2, 1)) == segfair.score(truth, pred, (2, 1))
            assert "one-hot" in str(refusal(segfair.score, *one_hot, spacing=(1, 1, 1)))


def test_axes_of_length_one_do_not_count():
    assert segfair.score(box()[None, None], box(3)[..., None], (2, 0.5))[1].hd == 1.5


def test_a_batch_is_refused():
    for shape in [(8, 1, 24, 32), (2, 24, 32), (8, 3, 24, 32), (2, 1, 8, 24, 32)]:
        assert "batch" in str(refusal(segfair.score, box(shape=shape), box(3, shape=shape)))


def test_a_thin_volume_is_scored_once_it_is_said_to_be_one():
    truth, pred = box(shape=(3, 24, 32)), box(3, shape=(3, 24, 32))
    assert segfair.score(truth, pred, axes="volume")[1].dice == segfair.score(truth, pred, (5, 1, 1))[1].dice == 0.75
    slabs = np.zeros((2, 8, 5, 5), bool)
    slabs[0, 2], slabs[1, 6] = True, True
    assert segfair.score(*slabs)[1].hd == 4


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((box(), box()[1:]), {}, "shape"),
        ((box(), box() * 0.4), {}, "the prediction: it holds 0.4"),
        ((box() * np.nan, box()), {}, "the truth: it holds NaN"),
        ((box(), box() * 1e30), {}, "no label"),
        ((box()[0], box()[0]), {}, "no mask"),
        ((3, 4), {}, "no mask"),
        ((box()[:0], box()[:0]), {}, "no mask"),
        ((np.broadcast_to(1, (10**6, 10**6)),) * 2, {}, "limit"),
        ((box(), box(), (1, 1, 1)), {}, "3 numbers for 2 axes"),
        ((box(), box(), (1, 0)), {}, "above 0"),
        ((box(), box(), (1, np.nan)), {}, "above 0"),
        ((box(), box()), {"nsd_tolerance": -1}, "0 or more"),
        ((box(), box()), {"hd95": "mean"}, "pooled"),
        ((box(), box()), {"labels": "liver"}, "liver=1"),
        ((box(), box()), {"labels": []}, "no structure"),
        ((box(), box()), {"labels": {1: "liver"}}, "from each name to its values"),
        ((box(), box()), {"labels": {"a,b": 1}}, "comma"),
        ((box(), box()), {"resize": "cubic"}, "resize"),
        (("nowhere.png", box()), {}, "nowhere.png"),
    ],
)
def test_bad_input_is_a_problem_that_says_why(arguments, options, words):
    assert words in str(refusal(segfair.score, *arguments, **options))


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((None, box()), {}, "the truth must be an array"),
        ((box(), [["a"]]), {}, "the prediction must be an array"),
        ((box() * 1j, box()), {}, "real numbers"),
        ((np.ma.masked_equal(box(), 1), box()), {}, "masked"),
        ((box(), box(), 2.0), {}, "one number for each axis"),
        ((box(), box()), {"spaceing": (1, 1)}, "Did you mean 'spacing'"),
    ],
)
def test_the_wrong_kind_of_argument_is_a_type_error(arguments, options, words):
    with pytest.raises(TypeError, match=words):
        segfair.score(*arguments, **options)


def test_paths_must_be_one_readable_pair(tmp_path, cohort):
    assert "Study.from_folders" in str(refusal(segfair.score, cohort / "truth", cohort / "baseline", labels="optic"))
    good, damaged = save(tmp_path / "good.png", box()), tmp_path / "damaged.png"
    damaged.write_bytes(good.read_bytes()[:60])
    for pair in [(good, damaged), (damaged, good)]:
        assert "damaged.png" in str(refusal(segfair.score, *pair))


def test_scores_and_problems_can_be_pickled():
    scores = segfair.score(two_boxes(), two_boxes(3))
    assert pickle.loads(pickle.dumps(scores))["1"] == scores[1]
    problem = refusal(segfair.score, box(), box(value=255))
    again = pickle.loads(pickle.dumps(problem))
    assert (type(again), str(again), again.remedy) == (segfair.Problem, str(problem), problem.remedy)


def test_tensors():
    torch = pytest.importorskip("torch")
    truth, pred = torch.from_numpy(two_boxes()), torch.from_numpy(two_boxes(3))
    expected = segfair.score(two_boxes(), two_boxes(3), (2, 1))
    kinds = [pred.long(), pred.bfloat16(), pred.half(), pred.float().requires_grad_(), pred.T.contiguous().T]
    for tensor in kinds:
        assert segfair.score(truth, tensor, torch.tensor([2, 1])) == expected
    assert segfair.score(truth[None, None], pred[None, None], (2, 1)) == expected
    with pytest.raises(TypeError, match=r"tensor\.cpu"):
        segfair.score(truth, pred.to("meta"))
    study = segfair.Study()
    study.add(torch.tensor([7]), truth, pred, {"age": torch.tensor(61.0)})
    assert study.to_frame()[["id", "age"]].iloc[0].tolist() == ["7", 61]
