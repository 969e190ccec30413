"""Maps that are shared with Hazelcast's own Python client."""

import hazelcast
import pytest
from driving import COMMAND, run, until
from hazelcast.core import HazelcastJsonValue
from hazelcast.serialization.api import CompactSerializer

import jetsnake


class Score(tuple):
    pass


class ScoreSerializer(CompactSerializer):
    def read(self, reader):
        return Score((reader.read_string("label"), reader.read_float64("chance")))

    def write(self, writer, score):
        raise NotImplementedError

    def get_class(self):
        return Score

    def get_type_name(self):
        return "score"


@pytest.fixture(scope="module")
def jet(remote):
    return remote


@pytest.fixture(scope="module")
def maps(members):
    client = hazelcast.HazelcastClient(
        cluster_name=members.name,
        cluster_members=members.address.split(","),
        cluster_connect_timeout=120,
        compact_serializers=[ScoreSerializer()],
    )
    yield lambda name: client.get_map(name).blocking()
    client.shutdown()


def test_a_key_that_is_written_back_is_the_same_entry(jet, maps):
    maps("stock").put_all({7: "a", "7": "b", HazelcastJsonValue('{"id":  7}'): "c"})
    jet.read_map("stock").map(lambda entry: (entry[0], entry[1].upper())).write_map("stock")
    assert sorted(maps("stock").values()) == ["A", "B", "C"]
    assert maps("stock").get(7) == "A"


@pytest.mark.slow
def test_a_new_key_takes_the_maps_type_or_the_one_that_is_named(jet, maps):
    maps("by int").put(1, "old")
    jet.items([(1, "new"), (2, "new")]).write_map("by int")
    assert maps("by int").get_all([1, 2]) == {1: "new", 2: "new"}
    jet.items([(1, "new")]).write_map("named", key_type="int")
    assert maps("named").get(1) == "new"
    with pytest.raises(jetsnake.JobError, match="key_type="):
        jet.items([(2**40, "new")]).write_map("by int")


@pytest.mark.slow
def test_the_client_reads_json_and_compact_values(jet, maps):
    scores = jet.items([("a", {"label": "cat", "chance": 0.5})])
    scores.write_map("as json", format="json")
    scores.write_map("as compact", format="compact", type_name="score")
    assert maps("as json").get("a").loads() == {"label": "cat", "chance": 0.5}
    assert maps("as compact").get("a") == ("cat", 0.5)


def test_the_clients_json_value_is_a_result(jet, maps):
    jet.items(["a"]).map(lambda key: (key, HazelcastJsonValue({"n": 1}))).write_map("wrapped")
    assert maps("wrapped").get("a").loads() == {"n": 1}


@pytest.mark.slow
def test_what_the_client_has_pickled_is_explained_as_a_bad_record(jet, maps, members):
    maps("pickled").put_all({"bad": {"n": 1}, "good": "x"})
    with pytest.raises(jetsnake.JobError, match=r"pickle.*HazelcastJsonValue"):
        jet.read_map("pickled").collect()
    with pytest.raises(jetsnake.JobError, match=r"pickle.*HazelcastJsonValue"):
        jet.read_journal("pickled").take(2)


@pytest.mark.slow
def test_a_key_from_another_map_takes_the_targets_type_and_is_a_number_in_a_table(jet, maps):
    maps("ints").put(7, "new")
    jet.items([(7, "old")]).write_map("longs")
    jet.read_map("ints").write_map("longs")
    assert jet.read_map("longs").collect() == [(7, "new")]
    types = jetsnake.arrow_batch(lambda table: [str(table["id"].type)] * len(table))
    assert jet.read_map("ints").map(lambda entry: {"id": entry[0]}).map(types).collect() == ["int64"]


@pytest.mark.slow
def test_a_job_between_maps_puts_what_cannot_cross_into_its_error_map(maps, members, tmp_path):
    maps("inbox").put_all({"bad": {"n": 1}, "good": "x", "half": "\\ud800"})
    (tmp_path / "handler.py").write_text(
        "def transform_list(items):\n    return [item.encode().decode('unicode_escape') for item in items]"
    )
    cluster = ["--cluster", members.address, "--cluster-name", members.name]
    flags = ["--from-map", "inbox", "--to-map", "outbox", "--error-map", "refused", "--detach"]
    started = run(COMMAND, "run", tmp_path, *cluster, *flags)
    assert started.returncode == 0, started.stderr
    try:
        assert until(lambda: maps("outbox").get("good")) == "x"
        assert "pickle" in until(lambda: maps("refused").get("bad"))
        assert "unpaired surrogate" in until(lambda: maps("refused").get("half"))
        assert maps("outbox").key_set() == ["good"]
    finally:
        run(COMMAND, "cancel", started.stdout.strip(), *cluster)
