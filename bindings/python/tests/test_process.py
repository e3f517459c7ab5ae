"""Threads, forks, signals and bugs."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import COMMAND, blobs, box, command

import segfair
from segfair import _core
from segfair._progress import Watcher

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGINT")
PATIENCE_S = 120


def test_other_threads_run_while_a_pair_is_scored():
    truth, pred = blobs(1, (60, 90, 90)), blobs(2, (60, 90, 90))
    has_started, is_scoring, seen = threading.Event(), False, []
    watcher = threading.Thread(target=lambda: has_started.wait() and seen.append(is_scoring))
    interval_s = sys.getswitchinterval()
    # The watcher can now run only where this thread gives up the GIL of its own accord.
    sys.setswitchinterval(1000)
    try:
        watcher.start()
        has_started.set()
        is_scoring = True
        for _ in range(200):
            if not seen:
                segfair.score(truth, pred)
        is_scoring = False
        watcher.join()
    finally:
        sys.setswitchinterval(interval_s)
    assert seen == [True]


def test_threads_can_add_to_one_study():
    study = segfair.Study()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda case: study.add(case, box(), box(case % 2 * 3)), range(200)))
    assert study.analyse(resamples=0).means["mean"][0] == 0.875


def work_in_child(cohort):
    study = segfair.Study.from_folders(cohort / "truth", cohort / "baseline", labels="optic")
    return study.analyse(resamples=200), segfair.score(box(), box(3)), segfair.sample(2, steps=2).masks


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@posix_only
def test_a_forked_process_works_after_its_parent_has(cohort):
    analysis, scores, masks = work_in_child(cohort)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(work_in_child, [cohort]).get(PATIENCE_S)
    assert (found[0].to_dict(), found[1]) == (analysis.to_dict(), scores)
    np.testing.assert_array_equal(found[2], masks)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@posix_only
def test_a_forked_process_is_refused_a_network_and_does_not_hang():
    images = np.random.default_rng(0).integers(0, 256, (8, 40, 40, 3), np.uint8)
    options = {"features": Path(__file__).parents[3] / "tests/quality/fixtures/tiny.onnx", "draws": 0}
    assert segfair.quality(images, images, **options).cov == 1
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(segfair.Problem, match="spawn"):
        pool.apply_async(segfair.quality, [images, images], options).get(PATIENCE_S)


@pytest.mark.parametrize("watcher", [None, Watcher("Failing")])
def test_a_panic_is_an_ordinary_exception(watcher):
    with pytest.raises(segfair.InternalError, match="on purpose"):
        _core.panic_on_purpose(watcher)
    assert segfair.score(box(), box(3))[1].dice == 0.75


@pytest.fixture
def ctrl_c():
    """A shell turns it off for a job in the background, and so for that job's children."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


class Interrupting(io.StringIO):
    """Presses Ctrl-C once it has been shown some progress."""

    def write(self, text):
        if " of " in text and " of " not in self.getvalue():
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        return super().write(text)


def long_sampling():
    segfair.sample(100_000, progress=True)


def long_analysis():
    rng = np.random.default_rng(0)
    groups = {f"trait{number}": rng.choice(list("abc"), 4000) for number in range(200)}
    study = segfair.Study.from_frame(
        pd.DataFrame({"id": range(4000), "dice": rng.random(4000), **groups}), progress=False
    )
    study.analyse(list(groups), resamples=20_000, threads=1, progress=True)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize(("call", "line"), [(long_sampling, "of 100000, about"), (long_analysis, "steps done")])
def test_a_long_call_shows_progress_and_stops_on_ctrl_c(call, line, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Interrupting())
    with pytest.raises(KeyboardInterrupt):
        call()
    assert line in sys.stderr.getvalue()
    assert sys.stderr.getvalue().endswith(" \r")

    def is_busy():
        before_s = time.process_time()
        time.sleep(0.3)
        return time.process_time() - before_s > 0.01

    assert not all(is_busy() for _ in range(30)), "the work goes on"


def test_progress_stays_out_of_a_log(capfd):
    segfair.sample(100, threads=1)
    assert capfd.readouterr() == ("", "")


@posix_only
@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_the_command(tmp_path):
    arguments = [*COMMAND, "sample", "--count", "100000", "--formats", "clouds", "--out", tmp_path]
    with subprocess.Popen(arguments) as running:
        try:
            while not any(tmp_path.glob("clouds/*")) and running.poll() is None:
                time.sleep(0.05)
            running.send_signal(signal.SIGINT)
            assert running.wait(20) == -signal.SIGINT
        finally:
            running.kill()


def test_the_command_has_its_own_name_and_exit_status():
    assert command("--version") == f"segfair {segfair.__version__}\n"
    assert "Usage: segfair score" in command("score", status=2)


def test_only_data_frames_need_pandas():
    script = """
import sys
sys.modules["pandas"] = None
import segfair
study = segfair.Study()
study.add(1, [[1, 0], [0, 0]], [[1, 1], [0, 0]], {"sex": "F"})
print(study.analyse())
study.to_frame()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "0.6667" in done.stdout
    assert "pip install pandas" in done.stderr
