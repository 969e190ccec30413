"""A stream's files hold each line once, whatever becomes of the disk and of other streams."""

import contextlib
import resource
import uuid

import pytest
from driving import PATIENCE, jvm_of, lines_in, until

import jetsnake


def numbers(jet, how_many):
    name = uuid.uuid4().hex
    jet.items((n, n) for n in range(how_many)).write_map(name)
    return jet.read_journal(name).map(lambda entry: entry[1])


@pytest.mark.slow
def test_of_two_streams_that_start_together_on_one_folder_the_second_is_refused(jet, tmp_path):
    stage, sink = numbers(jet, 3000), jetsnake.sinks.json(tmp_path, mode="append")
    starts = [stage.start_async(name, to=sink, snapshot_interval=0.1) for name in ("one", "other")]
    [refusal] = filter(None, [start.exception(PATIENCE) for start in starts])
    [job] = [start.result() for start in starts if start.exception() is None]
    assert f"the job {job.name} writes to the folder {tmp_path}" in str(refusal)
    until(lambda: len(lines_in(tmp_path)) >= 3000)
    job.suspend()
    with pytest.raises(jetsnake.JobError, match="writes to the folder"):
        stage.map(str).start("third", to_files=tmp_path)
    job.cancel()
    assert sorted(jet.read_json(tmp_path).collect()) == list(range(3000))

    job = stage.start("later", to=sink, snapshot_interval=0.1)
    until(lambda: len(lines_in(tmp_path)) >= 6000)
    job.cancel()
    assert sorted(map(int, lines_in(tmp_path))) == sorted([*range(3000)] * 2)
    assert [file.name for file in tmp_path.iterdir() if not file.name[-1].isdigit() or file.name[0] == "."] == []


def test_two_sinks_of_one_stream_cannot_share_a_folder(jet, tmp_path):
    with pytest.raises(ValueError, match="Give each sink a separate folder"):
        jet.read_journal("in").map(str, on_error=jetsnake.sinks.json(tmp_path)).start("both", to_files=tmp_path)


@pytest.mark.slow
def test_a_stream_of_another_cluster_is_refused_too(jet, remote, tmp_path):
    sink = jetsnake.sinks.json(tmp_path)
    job = jet.read_journal("empty").start("here", to=sink)
    with pytest.raises(jetsnake.JobError, match="a stream of another cluster writes to the folder"):
        remote.read_journal("empty").start("there", to=sink)
    job.cancel()


@pytest.mark.slow
def test_members_that_do_not_share_the_folder_are_refused_for_exactly_once(members, remote):
    sink, stage = jetsnake.sinks.json("/proc/self/cwd/out"), numbers(remote, 100)
    with pytest.raises(jetsnake.JobError, match="does not share the folder"):
        stage.start("unshared", to=sink)
    job = stage.start("unshared", to=sink, guarantee="at_least_once")
    until(lambda: sum(len(lines_in(members.home(n) / "out")) for n in (0, 1)) >= 100)
    job.cancel()
    parts = [lines_in(members.home(n) / "out") for n in (0, 1)]
    assert all(parts) and sorted(map(int, parts[0] + parts[1])) == list(range(100))


@pytest.mark.slow
def test_a_disk_that_takes_no_more_suspends_the_job_with_the_cause(jet, tmp_path):
    name, limit = uuid.uuid4().hex, resource.prlimit(jvm_of(jet), resource.RLIMIT_FSIZE)
    stage = jet.read_journal(name).map(lambda entry: entry[0] * entry[1])
    job = stage.start("filling", to_files=tmp_path, snapshot_interval=0.1)
    jet.hazelcast.getMap(name).set("a", 1)
    until(lambda: lines_in(tmp_path))
    resource.prlimit(jvm_of(jet), resource.RLIMIT_FSIZE, (1 << 20, limit[1]))
    try:
        jet.hazelcast.getMap(name).set("b", 2 << 20)
        with pytest.raises(jetsnake.JobError, match=f"suspended.*cannot write to the folder {tmp_path}.*too large"):
            job.wait(PATIENCE)
    finally:
        resource.prlimit(jvm_of(jet), resource.RLIMIT_FSIZE, limit)
    assert any("too large" in line for line in job.logs())
    job.resume()
    until(lambda: len(lines_in(tmp_path)) > 1)
    job.cancel()
    assert lines_in(tmp_path) == ["a", "b" * (2 << 20)]


@pytest.mark.slow
def test_a_file_that_a_snapshot_holds_is_committed_by_the_next_execution(jet, tmp_path):
    name, folder = uuid.uuid4().hex, tmp_path / "out"
    job = jet.read_journal(name).map(lambda entry: entry[1]).start("pending", to_files=folder, snapshot_interval=3600)
    jet.hazelcast.getMap(name).set("key", "saved")
    [open_file] = until(lambda: list(folder.glob("*.tmp")))
    assert jet.read_files(folder).collect() == []
    job.suspend()
    # As if the member had died before its commit, with a later file begun.
    open_file.with_suffix("").rename(open_file)
    open_file.with_name("1" + open_file.name).write_text("unsaved\n")
    job.resume()
    until(lambda: not list(folder.glob("*.tmp")))
    job.cancel()
    assert lines_in(folder) == ["saved"]


@pytest.mark.slow
def test_a_file_that_vanishes_before_its_commit_stops_the_job_until_it_is_back(jet, tmp_path):
    folder = tmp_path / "out"
    job = numbers(jet, 1).start("vanishing", to=jetsnake.sinks.json(folder), snapshot_interval=600)
    [file] = until(lambda: [file for file in folder.glob("*.tmp") if file.stat().st_size])
    file.rename(tmp_path / "away")
    with contextlib.suppress(jetsnake.JobError):
        job.suspend()
    with pytest.raises(jetsnake.JobError, match=r"is gone, with output that was yet to be committed\. Put it back"):
        job.resume()
        job.wait(PATIENCE)
    (tmp_path / "away").rename(file)
    job.resume()
    until(lambda: lines_in(folder) == ["0"])

    job.suspend()
    file.with_suffix("").unlink()  # A reader may take what is committed.
    job.resume()
    assert job.status == "RUNNING"
    job.cancel()
