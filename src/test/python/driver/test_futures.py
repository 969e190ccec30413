import asyncio
import concurrent.futures
import os
import queue
import sys
import threading

import pytest
from driving import PATIENCE, is_running, jvm_of, pid_in, stuck, workers

import jetsnake


@pytest.mark.soak
def test_two_hundred_jobs_at_once_finish_with_bounded_threads_and_workers(jet):
    jvm, most = jvm_of(jet), 0
    jet.items(1).collect_async().result(PATIENCE)
    threads, java_threads = threading.active_count(), len(os.listdir(f"/proc/{jvm}/task"))
    futures = [jet.items(range(n)).map(lambda item, n=n: item * n).collect_async() for n in range(200)]
    while concurrent.futures.wait(futures, 0.5).not_done:
        assert threading.active_count() <= threads
        most = max(most, len(workers(jvm)))
        assert len(os.listdir(f"/proc/{jvm}/task")) < java_threads + 100
    assert 0 < most <= 4
    assert [future.result() for future in futures] == [[item * n for item in range(n)] for n in range(200)]


def test_futures_work_with_callbacks_as_completed_and_asyncio(jet, tmp_path):
    numbers, called = jet.items(1, 2, 3), queue.Queue()
    futures = [numbers.count_async(), numbers.take_async(2), numbers.map(str).write_files_async(tmp_path)]
    assert all(isinstance(future, concurrent.futures.Future) for future in futures)
    futures[0].add_done_callback(lambda future: called.put(numbers.take(future.result())))
    futures[1].add_done_callback(lambda future: threading.current_thread().daemon and sys.exit())
    assert set(concurrent.futures.as_completed(futures, PATIENCE)) == set(futures)
    assert [future.result() for future in futures] == [3, [1, 2], None]
    assert called.get(timeout=PATIENCE) == [1, 2, 3]

    async def main():
        return await asyncio.wrap_future(numbers.map(lambda n: (n, n)).write_map_async("async"))

    assert asyncio.run(main()) is None
    assert jet.hazelcast.getMap("async").size() == 3


def test_cancel_stops_a_running_job_and_keeps_a_waiting_one_from_starting(jet, tmp_path):
    futures = [jet.items(1).map(stuck(tmp_path / str(n))).collect_async() for n in range(5)]
    pids = [pid_in(tmp_path / str(n)) for n in range(4)]
    assert sorted(workers(jvm_of(jet))) == sorted(pids)
    assert [future.running() for future in futures] == [True] * 4 + [False]
    assert futures[4].cancel()
    assert not concurrent.futures.wait(futures[4:], PATIENCE).not_done
    assert all(future.cancel() for future in futures)
    assert not concurrent.futures.wait(futures, PATIENCE).not_done
    assert not any(map(is_running, pids))
    assert not (tmp_path / "4").exists()
    with pytest.raises(concurrent.futures.CancelledError):
        futures[0].result()


def test_a_failure_is_the_futures_exception_and_spares_the_others(jet, tmp_path):
    (tmp_path / "gone.py").touch()
    vanishing = jet.items(1).map(tmp_path / "gone.py")
    (tmp_path / "gone.py").unlink()
    unbuilt, failed, fine = vanishing.count_async(), jet.items("x").map(int).count_async(), jet.items(1).count_async()
    assert "gone.py" in str(unbuilt.exception(PATIENCE))
    assert isinstance(failed.exception(PATIENCE), jetsnake.JobError)
    assert "ValueError: invalid literal" in str(failed.exception())
    assert fine.result(PATIENCE) == 1


@pytest.mark.slow
def test_closing_cancels_what_is_unfinished(tmp_path):
    jet = jetsnake.connect()
    future = jet.items(1).map(stuck(tmp_path / "pid")).collect_async()
    pid = pid_in(tmp_path / "pid")
    with pytest.warns(UserWarning, match="cancelled 1 unfinished"):
        jet.close()
    assert future.cancelled() and not is_running(pid)
    assert not is_running(jvm_of(jet))
    for action in (jet.items(1).collect, jet.items(1).collect_async):
        with pytest.raises(jetsnake.JetError, match="closed"):
            action()
