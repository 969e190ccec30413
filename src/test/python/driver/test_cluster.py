import socket
from pathlib import PureWindowsPath

import pytest
from driving import PATIENCE, until, workers

import jetsnake


@pytest.fixture(scope="module")
def jet(remote):
    return remote


@pytest.mark.slow
def test_items_are_spread_over_both_members_and_come_back_in_order(jet, tmp_path):
    results = jet.items(range(5000)).map(lambda n: (n, jetsnake.context().member)).collect()
    assert [n for n, _ in results] == list(range(5000))
    assert len({member for _, member in results}) == 2
    (tmp_path / "lines").write_text("a\nb\n")
    assert jet.read_files(tmp_path).collect() == ["a", "b"]
    assert jet.read_files(tmp_path, every_member=True).count() == 4


@pytest.mark.slow
def test_a_clients_file_names_the_cluster_and_a_jobs_logs_are_read_from_it(members, tmp_path):
    file = tmp_path / "client.xml"
    file.write_text(
        f'<hazelcast-client xmlns="http://www.hazelcast.com/schema/client-config"><cluster-name>{members.name}'
        f"</cluster-name><network><cluster-members><address>{members.address.split(',')[0]}</address>"
        '</cluster-members><auto-detection enabled="false"/></network></hazelcast-client>'
    )
    with jetsnake.connect(config=file) as jet:
        jet.items(range(5000)).foreach(lambda n: n % 100 or print(n))
        lines = until(lambda: len(found := list(jet.last_job.logs(follow=True))) >= 50 and found)
    assert sorted(int(line.rpartition(" ")[2]) for line in lines) == list(range(0, 5000, 100))
    assert {line.split()[2] for line in lines} <= set(members.address.split(","))


def test_a_windows_program_leaves_the_members_paths_as_they_are(jet, tmp_path):
    (tmp_path / "lines").write_text("a\n")
    assert jet.read_files(PureWindowsPath(tmp_path)).collect() == ["a"]


@pytest.mark.slow
def test_a_stream_outlives_its_program_and_can_be_inspected_and_cancelled(jet, members):
    with jetsnake.connect(members.address.split(",")[0], cluster_name=members.name) as first:
        doubling = first.read_journal("singles").map(lambda entry: (entry[0], entry[1] * 2), parallelism=2)
        job_id = doubling.start_async("doubling", to_map="doubles", guarantee="at_least_once").result(PATIENCE).id
        with pytest.raises(ValueError, match="doubling is already running"):
            doubling.start("doubling", to_map="doubles")

    jet.items((key, key) for key in range(100)).write_map("singles")
    assert sorted(jet.read_journal("doubles").take(100)) == [(key, 2 * key) for key in range(100)]
    job = jet.job("doubling")
    assert (job.id, job.status, jet.job(job_id).name) == (job_id, "RUNNING", "doubling")
    assert job.java.getConfig().getProcessingGuarantee().name() == "AT_LEAST_ONCE"
    assert job_id in [each.id for each in jet.jobs()]
    until(lambda: job.metrics().get("map(<lambda>)", {}).get("pythonItems") == 100)
    with pytest.raises(TimeoutError):
        job.wait(0.1)
    assert [len(workers(member.pid)) for member in members.processes] == [2, 2]
    job.cancel()
    job.wait()
    assert job.status == "CANCELLED"
    assert [workers(member.pid) for member in members.processes] == [[], []]


@pytest.mark.slow
def test_a_stream_that_cannot_start_fails_in_its_caller_and_a_later_failure_in_wait(jet, tmp_path):
    (tmp_path / "handler.py").write_text("import no_such_library")
    with pytest.raises(jetsnake.JobError, match="no_such_library"):
        jet.read_journal("bad").map(tmp_path).start("broken", to_files=tmp_path)
    job = jet.read_journal("bad").map(lambda entry: 1 / 0).start("broken", to_files=tmp_path)
    jet.items([(1, 1)]).write_map("bad")
    with pytest.raises(jetsnake.JobError, match="ZeroDivisionError"):
        job.wait(PATIENCE)


def test_an_address_where_nobody_answers_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(jetsnake.JetError, match=f"answers at {address}.*cluster_name="):
            jetsnake.connect(address)
