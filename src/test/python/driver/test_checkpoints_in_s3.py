"""Checkpoints in a real S3-compatible server on loopback. ``.ci/run`` installs MinIO where it can."""

import contextlib
import os
import shutil
import signal
import subprocess
import urllib.request

import pytest
from driving import COMMAND, PATIENCE, ROOT, Feed, Members, count, free_ports, jvm_of, logged, run, until

import jetsnake

MINIO = shutil.which("minio", path=f"{ROOT / '.venv/minio/bin'}{os.pathsep}{os.environ['PATH']}")
ROOT_URL = "s3://bucket/some/prefix"
PASSWORD = "only for this test"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(MINIO is None, reason="there is no minio on the PATH")]


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    directory, [port] = tmp_path_factory.mktemp("minio"), free_ports(1)
    (directory / "data/bucket").mkdir(parents=True)
    silent = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    login = {"MINIO_ROOT_USER": "jetsnake", "MINIO_ROOT_PASSWORD": PASSWORD}
    command = [MINIO, "server", "--quiet", f"--address=127.0.0.1:{port}", directory / "data"]
    with subprocess.Popen(command, env={"HOME": str(directory), **silent, **login}) as server:
        server.url = f"http://127.0.0.1:{port}"

        def is_ready():
            with contextlib.suppress(OSError):
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                return direct.open(f"{server.url}/minio/health/cluster", timeout=PATIENCE).status == 200

        try:
            until(is_ready)
            yield server
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def credentials(minio, monkeypatch):
    for name, value in {
        "AWS_ENDPOINT_URL": minio.url,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "jetsnake",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_EC2_METADATA_DISABLED": "true",
        "JETSNAKE_CHECKPOINT_DIR": ROOT_URL,
    }.items():
        monkeypatch.setenv(name, value)


def counting(feed, jet, **options):
    return feed.start(feed.read(jet).key_by(str).map_stateful(count), feed.file.parent.name, **options)


def test_a_stream_goes_on_from_s3_in_other_clusters_and_its_checkpoints_are_copied_both_ways(tmp_path):
    feed = Feed(tmp_path / "moving")
    feed.send("a", "a")
    with jetsnake.connect() as jet:
        counting(feed, jet)
        feed.output(2)
        os.kill(jvm_of(jet), signal.SIGKILL)

    feed.send("a")
    with Members(tmp_path) as members, members.connect() as jet:
        job = counting(feed, jet)
        assert feed.output(3) == [1, 2, 3]
        assert members.command("state", "moving", "a").stdout == "3\n"
        assert f"is in {ROOT_URL}/moving" in members.command("stop", "moving").stdout
        assert job.status == "CANCELLED"

        assert len(run(COMMAND, "checkpoints").stdout.splitlines()) == 1 + 3
        run(COMMAND, "checkpoints", "copy", "moving", tmp_path / "copy")
        run(COMMAND, "checkpoints", "copy", tmp_path / "copy", "s3://bucket/copy")
        run(COMMAND, "checkpoints", "delete", "moving")
        assert "There are no checkpoints" in run(COMMAND, "checkpoints").stderr
        assert jet.read_state("s3://bucket/copy").collect() == [("a", 3)]
        feed.send("a")
        counting(feed, jet, from_checkpoint="s3://bucket/copy")
        assert feed.output(4) == [1, 2, 3, 4]


def test_a_server_that_stands_still_holds_the_output_back_visibly_and_loses_nothing(minio, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_OPTS", os.environ["JAVA_OPTS"] + " -Djetsnake.checkpoint.timeout.seconds=5")
    feed = Feed(tmp_path / "waiting")
    feed.send("a")
    with jetsnake.connect() as jet:
        job = counting(feed, jet)
        feed.output(1)
        minio.send_signal(signal.SIGSTOP)
        try:
            logged(job, f"a write to {ROOT_URL}/waiting has taken more than 5 s")
            feed.send("a")
            assert (job.status, feed.output()) == ("RUNNING", [1])
        finally:
            minio.send_signal(signal.SIGCONT)
        assert feed.output(2) == [1, 2]


def test_wrong_credentials_and_a_missing_bucket_are_named(tmp_path, monkeypatch):
    assert "bucket does not exist" in run(COMMAND, "checkpoints", "--dir=s3://missing").stderr
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with jetsnake.connect() as jet, pytest.raises(jetsnake.JobError, match=f"cannot list {ROOT_URL}/.* signature"):
        counting(Feed(tmp_path / "refused"), jet)
