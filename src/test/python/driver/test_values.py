"""Values cross a Python program's steps whole."""

import io
import os
import random
import sys
import textwrap

import pandas
import polars
import pyarrow
import pydantic
import pytest
from driving import environment, run

import jetsnake


def run_program(tmp_path, source, **variables):
    (tmp_path / "program.py").write_text(textwrap.dedent(source))
    result = run(sys.executable, "program.py", cwd=tmp_path, env=environment(**variables))
    assert result.returncode == 0, result.stderr
    return result.stdout.split("\n")[:-1]


def test_tables_give_their_rows_with_their_index(jet):
    spent = pandas.DataFrame({"user": ["a", "b", "a"], "sum": [1, 2, 3]})
    assert jet.items(spent.groupby("user").sum()).collect() == [{"user": "a", "sum": 4}, {"user": "b", "sum": 2}]
    rows = spent.to_dict("records")
    assert jet.items(polars.DataFrame(rows)).collect() == jet.items(pyarrow.Table.from_pylist(rows)).collect() == rows


def test_to_pandas_rounds_no_id(jet):
    assert jet.items([(2**53 + 1,), (None,)]).to_pandas()[0].tolist() == [2**53 + 1, pandas.NA]


@pytest.mark.parametrize("decorator", [jetsnake.pandas_batch, jetsnake.arrow_batch, jetsnake.polars_batch])
@pytest.mark.slow
def test_map_gives_a_decorated_function_tables_and_any_split_returns_the_input(jet, decorator):
    rng = random.Random(1)
    rows = [{"id": rng.getrandbits(62), "x": rng.choice([None, 1, 0.5]), rng.choice("ab"): "s"} for _ in range(60)]
    identity = decorator(lambda table: table)
    stage = jet.items(rows).map(identity).map_batches(identity, max_batch_size=7, parallelism=2)
    assert repr([sorted(row.items()) for row in stage.collect()]) == repr([sorted(row.items()) for row in rows])


def test_a_result_counts_as_it_was_when_it_was_returned(jet):
    class Running:
        def __init__(self):
            self.seen = []

        def __call__(self, item):
            self.seen.append(item)
            return self.seen

    def reusing(item):
        row = {}
        for row["n"] in range(item):
            yield row

    assert jet.items(1, 2, 3).map(Running).collect() == [[1], [1, 2], [1, 2, 3]]
    assert jet.items(1, 2, 3).map(Running).map(lambda seen: seen.pop(0)).collect() == [1, 1, 1]
    buffer = io.StringIO()
    written = jet.items("a", "b").map(lambda text: buffer.write(text) and buffer).map(io.StringIO.getvalue)
    assert written.collect() == ["a", "ab"]
    assert jet.items([2]).flat_map(reusing).map(lambda row: row["n"]).collect() == [0, 1]


def test_a_pydantic_result_is_its_dump(jet):
    def user(key):
        class User(pydantic.BaseModel):
            name: str
            password: str = pydantic.Field(exclude=True)

            @pydantic.computed_field
            def initial(self) -> str:
                return self.name[0]

        return key, User(name="ab", password="secret")

    jet.items([1]).map(user).write_map("users")
    assert jet.read_map("users").collect() == [(1, {"name": "ab", "initial": "a"})]


@pytest.mark.slow
def test_a_programs_classes_stay_its_own_and_a_model_file_finds_them(tmp_path):
    source = """
        import os, pickle, jetsnake
        RATE = 2
        class Model:
            def predict(self, x):
                return x * RATE
        path = os.path.abspath("model.pickle")
        with open(path, "wb") as file:
            pickle.dump(Model(), file)
        with jetsnake.connect() as jet:
            print(jet.items([1]).map(lambda x: pickle.load(open(path, "rb")).predict(x)).collect())
            print(type(jet.items([1]).map(lambda _: Model()).collect()[0]) is Model)
            keyed = jet.items((f"key {n % 21}", n) for n in range(2100)).rebalance(lambda pair: pair[0])
            seen = set(keyed.map(lambda pair: (pair[0], os.getpid()), parallelism=3).collect())
            print(len(seen), len({pid for _, pid in seen}))
        RATE = 10
        print(Model().predict(1))
        """
    assert run_program(tmp_path, source, PYTHONHASHSEED="random") == ["[2]", "True", "21 3", "10"]


def test_an_error_keeps_the_users_own_words(jet):
    with pytest.raises(jetsnake.JobError, match="/data/baseDir/x setMaxRetries"):
        jet.items(["/data/baseDir/x setMaxRetries"]).map(os.stat).collect()


def test_an_async_generator_gives_each_item_its_outputs(jet):
    @jetsnake.per_item
    async def twice(item):
        yield item
        yield item

    assert jet.items(1, 2).flat_map(twice).collect() == [1, 1, 2, 2]


@pytest.mark.parametrize("format", ["java", "compact"])
def test_half_a_surrogate_pair_is_refused_by_maps(jet, format):
    with pytest.raises(jetsnake.JobError, match=r"unpaired surrogate"):
        jet.items([("a", {"text": "caf\udce9"})]).write_map("broken", format=format)


def test_json_escapes_half_a_surrogate_pair(jet):
    jet.items([("a", "caf\udce9")]).write_map("escaped", format="json")
    assert jet.read_map("escaped").collect() == [("a", "caf\udce9")]


def test_half_a_surrogate_pair_is_refused_in_keys_and_files(jet, tmp_path):
    with pytest.raises(jetsnake.JobError, match="unpaired surrogate"):
        jet.items([("caf\udce9", 1), ("caf\udce8", 2)]).write_map("broken")
    with pytest.raises(jetsnake.JobError, match="unpaired surrogate"):
        jet.items(["caf\udce9"]).write_files(tmp_path)


def test_an_entry_that_does_not_fit_its_format_names_the_field(jet):
    with pytest.raises(jetsnake.JobError, match=r"cannot be stored in the map.*format=: field 'counts\.1'"):
        jet.items([("a", {"counts": {1: "x"}})]).write_map("unfit", format="json")
