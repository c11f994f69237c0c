"""What is done on a busy machine, with the load made up. scripts/benchmark has the timings."""

import os
import queue
import sys
import threading

import pytest
import torch
from threadpoolctl import ThreadpoolController, threadpool_limits

import wenbench as api
from wenbench.core import busy
from wenbench.models.classical import ClassicalModel


@pytest.fixture
def tick(monkeypatch):
    """Tell the watcher, which has 4 threads, how many cores are spare, and let it act."""
    loads, waiting = queue.Queue(), threading.Semaphore(0)

    def spare_cores():
        while True:
            yield loads.get()
            waiting.release()

    def tell(cores):
        loads.put(cores)
        assert waiting.acquire(timeout=60)

    monkeypatch.setattr(busy, "_watcher", busy._Watcher())
    monkeypatch.setattr(busy, "_spare_cores", spare_cores)
    monkeypatch.setattr(busy, "thread_count", lambda: 4)
    with threadpool_limits(4, "blas"):
        yield tell
    loads.put(4)
    loads.put(4)


def blas_threads():
    return {each["num_threads"] for each in ThreadpoolController().select(user_api="blas").info()}


@pytest.mark.skipif(sys.platform == "darwin", reason="Apple's BLAS has no setting for its threads")
def test_blas_keeps_to_the_spare_cores_until_the_work_ends(tick):
    environment = dict(os.environ)
    with busy.sharing_cores():
        for cores, threads in [(8, 4), (4, 4), (3, 3), (1, 1), (4, 1)]:
            tick(cores)
            assert blas_threads() == {threads}
    assert blas_threads() == {4}
    assert dict(os.environ) == environment


@pytest.mark.skipif(sys.platform != "linux", reason="only there is PyTorch's OpenMP GNU's")
def test_gnu_openmp_has_an_idle_team_only_while_the_machine_is_busy(tick):
    def leaders():
        return {each for each in threading.enumerate() if each.name == "wenbench-idle-team"}

    earlier, threads = leaders(), torch.get_num_threads()
    with busy.sharing_cores():
        tick(4)
        assert not leaders() - earlier
        tick(1)
        started = leaders() - earlier
        assert started
        assert torch.get_num_threads() == threads
        tick(4)
        for leader in started:
            leader.join(60)
        assert not leaders() - earlier


def test_intels_openmp_spins_briefly_although_it_was_loaded_first():
    runtimes = ThreadpoolController().select(prefix=["libiomp", "libomp"]).lib_controllers
    if not runtimes:
        pytest.skip("this PyTorch has GNU's OpenMP")
    runtime = runtimes[0].dynlib
    runtime.kmp_set_blocktime(200)
    with busy.sharing_cores():
        assert runtime.kmp_get_blocktime() == 1
    assert runtime.kmp_get_blocktime() == 200


def test_training_and_predicting_are_watched(small_corpus, monkeypatch):
    real, open_blocks = ClassicalModel.scores, []

    def scores(*arguments):
        open_blocks.append(busy._watcher._blocks)
        return real(*arguments)

    monkeypatch.setattr(ClassicalModel, "scores", scores)
    api.train(small_corpus, model="nb").predict("新闻")
    assert len(open_blocks) > 1 and all(open_blocks)
    assert busy._watcher._blocks == 0
