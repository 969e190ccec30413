import os
import tempfile

import cloudpickle
import driving
import pytest
from broker import Broker

import jetsnake

os.environ.setdefault("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # These start soonest.
cloudpickle.register_pickle_by_value(driving)
_SHARED = tempfile.TemporaryDirectory(prefix="jetsnake-checkpoints-")  # For fixtures that outlast a test.
os.environ["JETSNAKE_CHECKPOINT_DIR"] = _SHARED.name


@pytest.fixture(scope="module", autouse=True)
def as_if_main(request):
    """Has a test's functions travel as those of a program's ``__main__`` do."""
    cloudpickle.register_pickle_by_value(request.module)


@pytest.fixture(autouse=True)
def checkpoint_dir(request, tmp_path_factory, monkeypatch):
    """Each test has its own, so that no stream goes on from another test's."""
    directory = tmp_path_factory.mktemp("checkpoints")
    monkeypatch.setenv("JETSNAKE_CHECKPOINT_DIR", str(directory))
    for name in {"jet", "remote"}.intersection(request.fixturenames):
        monkeypatch.setattr(request.getfixturevalue(name)._session, "checkpoint_root", str(directory))
    return directory


@pytest.fixture(scope="session")
def jet():
    with jetsnake.connect(max_async_jobs=4) as connection:
        yield connection


@pytest.fixture
def feed(tmp_path, jet):
    yield driving.Feed(tmp_path / "feed")
    for job in jet.jobs():
        job.cancel()


@pytest.fixture(scope="session")
def remote(members):
    with jetsnake.connect(members.address, cluster_name=members.name) as connection:
        yield connection


@pytest.fixture(scope="session")
def members(tmp_path_factory):
    started = driving.Members(tmp_path_factory.mktemp("members"))
    yield started
    started.stop()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    started = Broker(tmp_path_factory.mktemp("broker"))
    try:
        started.topic()
        yield started
    finally:
        started.close()
