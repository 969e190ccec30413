"""A named stream goes on from its checkpoints, also once its pipeline has changed."""

import dataclasses
import enum
import os
import re
import stat
import sys
import uuid
from pathlib import Path

import pandas
import pytest
from driving import COMMAND, ROOT, Feed, count, logged, run, until

import jetsnake
from jetsnake import agg
from jetsnake._driver import marks

slow = pytest.mark.slow


def total(payment, state):
    state.value = (state.value or 0) + payment["amount"]
    return [state.key, state.value]


def pay(card, amount, at=0):
    return {"card": card, "amount": amount, "at": at}


def totals(feed, jet, **options):
    return feed.read(jet).key_by("card").map_stateful(total, **options)


def checkpoints(*arguments):
    return run(COMMAND, "checkpoints", *arguments)


def heard(capsys, text):
    """The line of standard error that has it, once the member's log has been passed on."""
    return until(lambda: next((line for line in capsys.readouterr().err.splitlines() if text in line), None))


def damage(file):
    content = bytearray(Path(file).read_bytes())
    content[20] ^= 1
    Path(file).write_bytes(content)
    return file


def stopped_with(feed, stage, *payments, outputs=None, **options):
    before = len(feed.output())
    feed.send(*payments)
    job = feed.start(stage, **options)
    feed.output(before + (len(payments) if outputs is None else outputs))
    return job.stop()


def test_a_stream_goes_on_with_other_steps_functions_and_parallelism_until_it_is_started_fresh(feed, jet, capsys):
    last = stopped_with(feed, totals(feed, jet), pay("a", 1), pay("b", 2), pay("a", 3))
    heard(capsys, "The stream 'stream' starts anew")

    def doubled_total(payment, state):
        return total({**payment, "amount": 2 * payment["amount"]}, state)

    feed.send(pay("a", 5), pay("a", -1), pay("c", 1))
    changed = feed.read(jet).filter(lambda payment: payment["amount"] > 0).key_by("card")
    job = feed.start(changed.map_stateful(doubled_total, parallelism=3).map(list))

    assert job.resumed_from == last
    said = heard(capsys, "goes on from")
    assert f"goes on from its checkpoint {last.number} of {last.time:%Y-%m-%dT%H:%M:%S}Z in {last.location}" in said
    assert "'map_stateful(doubled_total)' goes on from where 'map_stateful(total)' was" in said
    assert sorted(feed.output(5)) == [["a", 1], ["a", 4], ["a", 14], ["b", 2], ["c", 2]]
    job.cancel()

    with pytest.raises(jetsnake.JobError, match="already has"):
        feed.start(totals(feed, jet), fresh=True)
    assert dict(jet.read_state("stream"))["a"] == 14
    stopped_with(feed, totals(feed, jet), pay("b", 1))
    assert feed.output()[5:] == [["b", 3]]

    feed.out = feed.out.with_name("anew")
    assert feed.start(totals(feed, jet), fresh=True).resumed_from is None
    assert [value for key, value in feed.output(7) if key == "a"] == [1, 4, 9, 8]


def test_a_checkpoint_of_format_1_opens(feed, jet):
    payments = feed.read(jet).with_timestamps("at").key_by("card")
    sums = payments.window(jetsnake.tumbling(10)).aggregate(amount=agg.sum("amount"))
    stream = sums.key_by("key").map_stateful(total)
    feed.send(pay("a", 1, at=1), pay("a", 2, at=12))  # The stored job has read these, and closed one window.
    feed.send(pay("a", 4, at=19), pay("b", 0, at=50))

    feed.start(stream, from_checkpoint=ROOT / "src/test/resources/stored/checkpoint-1/python")

    assert feed.output(1) == [["a", 7]]


@slow
def test_windows_timers_and_the_hash_seed_outlast_the_cluster(tmp_path):
    def remind(row, state):
        state.value = [*(state.value or []), [row["start"], row["sum"], hash("text")]]
        state.set_timer(45_000, "last")
        return []

    def start(jet, parallelism):
        timed = feed.read(jet).with_timestamps("at").key_by("card")
        sums = timed.window(jetsnake.tumbling(10)).aggregate(sum=agg.sum("amount"), parallelism=parallelism)
        reminders = sums.key_by("key").flat_map_stateful(remind, on_timer=lambda timer, state: [state.value])
        return feed.start(reminders, snapshot_interval=3600)

    feed = Feed(tmp_path)
    feed.send(pay("a", 1, at=1), pay("a", 2, at=12), pay("a", 0.1, at=13))
    with jetsnake.connect() as jet:
        job = start(jet, 1)
        until(lambda: job.state("a", "aggregate(sum)") == [{"start": 10, "end": 20, "sum": 2.1}])
        until(lambda: job.state("a", "flat_map_stateful(remind)"))

    feed.send(pay("a", 4, at=19), pay("b", 0, at=50))
    with jetsnake.connect() as jet:
        job = start(jet, 2)
        until(lambda: len(job.state("a", "flat_map_stateful(remind)")) == 2)

    [[first, second]] = feed.output()
    assert (first[:2], second[:2]) == ([0, 1], [10, 6.1])
    assert first[2] == second[2]


def test_state_of_another_shape_or_without_an_owner_is_refused_until_it_is_dropped(feed, jet):
    def figures(**aggregates):
        return feed.read(jet).key_by("card").aggregate(**aggregates)

    stopped_with(feed, figures(x=agg.sum("amount")), pay("a", 5), pay("a", 6))

    with pytest.raises(jetsnake.JobError, match=r"'aggregate\(x\)' is for sum for each key .* has max for each key"):
        feed.start(figures(x=agg.max("amount")))
    with pytest.raises(jetsnake.JobError, match=r'has no owner .* drop=\["aggregate\(x\)"\]'):
        feed.start(feed.read(jet))
    with pytest.raises(jetsnake.JobError, match=r'no certain owner.* give that id="aggregate\(x\)"'):
        feed.start(figures(x=agg.sum("at")))
    stopped_with(feed, figures(x=agg.max("amount")), pay("a", 2), drop="aggregate(x)")
    stopped_with(feed, figures(x=agg.max("amount")), pay("a", 1), drop="aggregate(x)")

    assert [row["x"] for row in feed.output()] == [5, 11, 2, 2]


@slow
def test_a_step_that_looks_like_another_needs_an_id(feed, jet):
    def counted(stage, **options):
        def count(item, state):
            state.value = (state.value or 0) + 1
            return [*item, state.value]

        return stage.key_by(lambda item: "all").map_stateful(count, **options)

    stopped_with(feed, counted(counted(feed.read(jet)).filter(lambda item: item[-1] > 1)), [], [], outputs=1)
    stopped_with(feed, counted(counted(feed.read(jet).map(list))), [])
    with pytest.raises(jetsnake.JobError, match="no certain owner"):
        feed.start(counted(counted(counted(feed.read(jet)))))
    stopped_with(feed, counted(counted(counted(feed.read(jet), id="new"))), [])

    assert feed.output() == [[2, 1], [3, 2], [1, 4, 3]]
    with pytest.raises(ValueError, match="2 steps have id='same'"):
        feed.start(counted(counted(feed.read(jet), id="same"), id="same"))


@slow
def test_state_stays_with_its_step_when_others_come_go_or_change_places(feed, jet):
    def counted(stage, step):
        return stage.key_by(lambda item: 0).map_stateful(step)

    def add(state, amount):
        state.value = (state.value or 0) + amount
        return state.value

    ones, tens = (lambda item, state: add(state, 1)), (lambda item, state: add(state, 10))

    def both(order):
        numbers = feed.read(jet)
        branches = [counted(numbers.filter(lambda n: n > 0), ones), counted(numbers.filter(lambda n: n < 0), ones)]
        return branches[::order][0].union(branches[::order][1])

    stopped_with(feed, both(1), 1, 1, -1)
    stopped_with(feed, both(-1), 1)
    assert feed.output()[-1] == 3

    feed = Feed(feed.file.parent / "shifted")
    stopped_with(feed, counted(counted(feed.read(jet), ones), tens), 0, name="shifted")
    shifted = counted(counted(feed.read(jet), tens), lambda item, state: [item, add(state, 100)])
    with pytest.raises(jetsnake.JobError, match="no certain owner"):
        feed.start(shifted, "shifted")
    stopped_with(feed, shifted, 0, name="shifted", drop="map_stateful(<lambda>)")
    assert feed.output() == [10, [20, 100]]


@slow
def test_steps_that_differ_only_in_values_are_told_apart_by_those_or_refused(feed, jet):
    def above(*limits, checked=False, run_id="any"):
        numbers = feed.read(jet).filter(bool) if checked else feed.read(jet)
        one, other = (
            numbers.filter(lambda n, rule={"limit": limit}: run_id and n > rule["limit"])
            .key_by(lambda n: 0)
            .map_stateful(count)
            for limit in limits
        )
        return one.union(other)

    stopped_with(feed, above(0, 10), 1, 2, 11, outputs=4)
    stopped_with(feed, above(10, 0), 1)
    stopped_with(feed, above(10, 0, checked=True, run_id="another"), 1)
    assert feed.output()[4:] == [4, 5]
    for unclear in (above(0, 10), above(5, 20, checked=True), above(0, 5, checked=True, run_id="another")):
        with pytest.raises(jetsnake.JobError, match="no certain owner"):
            feed.start(unclear)
    with pytest.raises(jetsnake.JobError, match=r"'map_stateful\(count\)-2' has no certain owner"):
        feed.start(above(20, 0, checked=True))
    stopped_with(feed, above(20, 0, checked=True), 21, outputs=2, drop="map_stateful(count)-2")
    assert sorted(feed.output()[6:]) == [1, 6]


def test_a_function_has_the_same_marks_each_time_and_others_for_anything_else_that_it_holds():
    @dataclasses.dataclass
    class Rule:
        kind: str

    def marks_for(held):
        def function(item):
            return item == held

        return marks.of_function(function, None, [])["values"]

    Kind = enum.Enum("Kind", "a b")
    makers = [str, Rule, re.compile, Path, lambda k: {k, "c"}, lambda k: {"kind": [k]}, lambda k: Kind[k]]
    for make in makers:
        assert marks_for(make("a")) == marks_for(make("a"))
        assert marks_for(make("a"))[1:] != marks_for(make("b"))[1:]
    assert marks_for(pandas.Series([1.0])) == marks_for(pandas.Series([1.0])) != marks_for(pandas.Series([2.0]))


@slow
def test_a_checkpoint_writes_only_the_keys_that_have_changed_or_gone(feed, jet):
    def settle(payment, state):
        state.value = ((state.value or 0) + payment["amount"]) or None
        return state.value

    def accounts(parallelism):
        seeds = jet.items([(number, 1) for number in range(30_000)])
        keyed = feed.read(jet).key_by("card")
        return (keyed.with_initial_state(seeds) if parallelism == 2 else keyed).map_stateful(
            settle, parallelism=parallelism
        )

    last = stopped_with(feed, accounts(2), pay(0, 1))
    large = {entry.name for entry in os.scandir(f"{last.location}/data") if entry.stat().st_size > 10_000}
    stopped_with(feed, accounts(3), pay(1, 5), pay(2, -1), pay(3, -1))
    feed.start(accounts(1)).stop()
    last = stopped_with(feed, accounts(1), pay(1, 1), pay(2, 7), pay(29_999, 1))

    assert {entry.name for entry in os.scandir(f"{last.location}/data") if entry.stat().st_size > 10_000} == large
    assert feed.output()[-3:] == [7, 7, 2]
    expected = {**dict.fromkeys(range(30_000), 1), 0: 2, 1: 7, 2: 7, 29_999: 2}
    del expected[3]
    assert dict(jet.read_state(last).collect()) == expected


@slow
def test_another_program_of_the_same_name_gets_no_state(feed, jet, tmp_path):
    def numbers(position):
        yield from ((number, number + 1) for number in range(position or 0, 9))

    stopped_with(feed, totals(feed, jet), pay("a", 1))

    with pytest.raises(jetsnake.JobError, match="no certain owner"):
        Feed(tmp_path / "other").start(jet.source(numbers).key_by(str).map_stateful(lambda number, state: number))


@slow
def test_two_sums_that_change_places_are_refused(feed, jet):
    def figures(**aggregates):
        return feed.read(jet).key_by("card").aggregate(id="figures", **aggregates)

    stopped_with(feed, figures(paid=agg.sum("amount"), late=agg.sum("at")), pay("a", 5, at=1))

    with pytest.raises(jetsnake.JobError, match=r"is for sum \(paid\) and sum \(late\) .* has sum \(late\) and"):
        feed.start(figures(late=agg.sum("at"), paid=agg.sum("amount")))


@slow
def test_a_running_job_is_replaced_only_by_one_that_can_take_its_state(feed, jet):
    feed.send(pay("a", 1))
    first = feed.start(totals(feed, jet), snapshot_interval=3600)
    until(lambda: first.state("a") == 1)

    with pytest.raises(ValueError, match="replace it with replace=True"):
        feed.start(totals(feed, jet))
    with pytest.raises(jetsnake.JobError, match=r"goes on as it is(.|\n)*has no owner"):
        feed.start(feed.read(jet), replace=True)
    with pytest.raises(jetsnake.JobError, match="no_such_module"):
        feed.start(totals(feed, jet).map(type("Broken", (), {"__call__": id, "__init__": _fail})), replace=True)
    assert first.status == "RUNNING"

    feed.start(totals(feed, jet).map(lambda pair: pair[1]), replace=True)
    feed.send(pay("a", 2))
    assert (feed.output(2), first.status) == ([["a", 1], 3], "CANCELLED")


def _fail(self):
    __import__("no_such_module")


@slow
def test_checkpoints_are_pruned_private_listed_copied_and_deleted(feed, jet, checkpoint_dir, tmp_path):
    name = "a/b ü"
    feed.send(pay("a", 1), pay("b", 2))
    job = feed.start(totals(feed, jet, id="totals"), name)
    feed.output(2)
    until(lambda: job.metrics().get("jetsnake checkpoints", {}).get("pythonCheckpoints", 0) > 30)
    assert "seems to be using" in checkpoints("delete", name).stderr
    last = job.stop()

    assert last.number > 30
    rows = [re.split(r"\s\s+", line) for line in checkpoints().stdout.splitlines()[1:]]
    assert [(row[0], int(row[1]), row[3], row[5]) for row in rows] == [
        (name, last.number - back, "2", "source(lines), totals") for back in (2, 1, 0)
    ]
    files = len(os.listdir(f"{last.location}/data"))
    assert files < 30  # Each checkpoint has had one of its own, beside those of the keys.
    own = [path for path in checkpoint_dir.rglob("*") if not path.name.startswith(".")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in own} == {0o700, 0o600}

    (tmp_path / "project").mkdir()
    (tmp_path / "project/.gitignore").write_text("build\n")
    assert checkpoints("copy", name, tmp_path / "project").returncode == 0
    assert checkpoints("delete", tmp_path / "project").returncode == 0
    assert os.listdir(tmp_path / "project") == [".gitignore"]
    assert checkpoints("copy", name, tmp_path / "copy").stdout == f"{tmp_path / 'copy'}\n"
    assert "already" in checkpoints("copy", name, tmp_path / "copy").stderr
    assert "would go on from" in checkpoints("delete", name, "--number", last.number).stderr
    assert checkpoints("delete", name, "--number", last.number - 1).returncode == 0
    assert len(os.listdir(f"{last.location}/data")) < files
    assert checkpoints("delete", name).returncode == 0
    assert list(checkpoint_dir.iterdir()) == []
    assert "there are no checkpoints in" in checkpoints("list", name).stderr

    stopped_with(feed, totals(feed, jet, id="totals"), pay("a", 2), name="other", from_checkpoint=tmp_path / "copy")
    assert feed.output()[2:] == [["a", 3]]
    with pytest.raises(jetsnake.JobError, match="has started from that checkpoint before"):
        feed.start(totals(feed, jet, id="totals"), "other", from_checkpoint=tmp_path / "copy")
    feed.start(totals(feed, jet, id="totals"), "other", from_checkpoint=tmp_path / "copy", fresh=True)
    assert feed.output(4)[2:] == [["a", 3], ["a", 3]]


@slow
@pytest.mark.parametrize("folder", ["data", "log"])
def test_a_damaged_checkpoint_is_refused_by_its_file_and_the_one_before_can_be_chosen(feed, jet, folder):
    last = stopped_with(feed, totals(feed, jet), pay("a", 1))
    # The result of a merge may have come too late for the last checkpoint.
    written = [entry for entry in os.scandir(f"{last.location}/{folder}") if "merged" not in entry.name]
    file = damage(
        max((entry for entry in written if entry.name[0] != "."), key=lambda entry: entry.stat().st_mtime_ns).path
    )

    for _ in range(2):
        with pytest.raises(jetsnake.JobError, match=f"{file} is damaged.* from_checkpoint={last.number - 1},"):
            feed.start(totals(feed, jet))
        with pytest.raises(jetsnake.JobError, match="already has"):
            feed.start(totals(feed, jet), fresh=True)
    stopped_with(feed, totals(feed, jet), pay("a", 2), from_checkpoint=last.number - 1)
    assert feed.output() == [["a", 1], ["a", 3]]


@slow
def test_a_running_job_mends_a_damaged_file_and_no_checkpoint_that_shares_one_is_recommended(feed, jet, checkpoint_dir):
    stopped_with(feed, totals(feed, jet), pay("quiet", 1))
    for _ in range(2):  # Then all checkpoints that are kept have that key.
        feed.start(totals(feed, jet)).stop()
    [file] = [path for path in (checkpoint_dir / "stream/data").iterdir() if b"quiet" in path.read_bytes()]
    whole = file.read_bytes()
    damage(file)
    with pytest.raises(jetsnake.JobError, match=r"is damaged\. Put it back, or start the job anew"):
        feed.start(totals(feed, jet))

    file.write_bytes(whole)
    job = feed.start(totals(feed, jet))
    damage(file)
    until(lambda: feed.send(pay("busy", 1)) or any("write all keys anew" in line for line in job.logs()), pause=0.1)
    job.stop()
    feed.send(pay("quiet", 2))
    feed.start(totals(feed, jet))
    assert until(lambda: [row for row in feed.output()[1:] if row[0] == "quiet"]) == [["quiet", 3]]


@slow
def test_of_two_programs_on_one_directory_only_the_later_commits(feed, jet):
    feed.send(pay("a", 1))
    first = feed.start(totals(feed, jet))
    feed.output(1)
    with jetsnake.connect() as other:
        feed.start(totals(feed, other))
        feed.send(*[pay("a", 1)] * 50)
        with pytest.raises(jetsnake.JobError, match=r"another job.* has taken over the checkpoints"):
            first.wait()
        with pytest.raises(jetsnake.JobError, match="has taken over"):
            first.resume()
        feed.output(51)
    assert feed.output() == [["a", n] for n in range(1, 52)]


@slow
def test_another_clusters_journal_is_refused_if_state_depends_on_it(tmp_path, capsys):
    def visit(pages, stateful, **options):
        with jetsnake.connect() as jet:
            stream = jet.read_journal("visits")
            counts = stream.key_by(lambda entry: entry[0]).aggregate(n=agg.count()) if stateful else stream
            feed = Feed(tmp_path / str(stateful))
            before = len(feed.output())
            feed.start(counts, str(stateful), **options)
            jet.items([(page, 0) for page in pages]).write_map("visits")
            return feed.output(before + len(pages))

    visit(["home"], False)
    assert visit(["shop"], False) == [["home", 0], ["shop", 0]]
    heard(capsys, "'read_journal(visits)' has read the journal of another cluster")

    visit(["home"], True)
    with pytest.raises(jetsnake.JobError, match=r'another cluster.* drop=\["read_journal\(visits\)"\]'):
        visit(["home"], True)
    assert [row["n"] for row in visit(["home"], True, drop=["read_journal(visits)"])] == [1, 2]


def test_the_same_clusters_journal_goes_on(feed, jet):
    for page in "ab":
        jet.items([(page, 0)]).write_map("pages of one cluster")
        counts = jet.read_journal("pages of one cluster").key_by(lambda entry: "all").aggregate(n=agg.count())
        stopped_with(feed, counts, outputs=1)
    assert [row["n"] for row in feed.output()] == [1, 2]


@slow
def test_an_update_lasts_until_the_submitted_code_changes_and_leaves_no_password_behind(feed, jet, checkpoint_dir):
    first, second, third = (uuid.uuid4().hex for _ in range(3))

    def scoring(factor, password=first):
        def score(number):
            assert os.environ["DB_PASSWORD"] in jetsnake.context().parameters["database"]
            return [factor * number, os.environ.get("MODE"), os.environ["DB_PASSWORD"]]

        env = {"DB_PASSWORD": password, "SECRET_KEY": password}
        parameters = {"database": f"postgresql://app:{password}@127.0.0.1/db"}
        return {"function": score, "updatable": True, "version": "v1", "env": env, "parameters": parameters}

    job = feed.start(feed.read(jet).map(**scoring(1)))
    env, login = {"MODE": "new", "DB_PASSWORD": second, "SECRET_KEY": second}, f"postgresql://app:{second}@127.0.0.1/db"
    job.update(scoring(10)["function"], version="v2", env=env, parameters={"database": login})
    job.suspend()
    job.update(scoring(100)["function"], version="v3")
    with pytest.raises(jetsnake.JobError, match="updated while it was suspended"):
        job.stop()
    job.resume()
    job.stop()
    stored = b"".join(path.read_bytes() for path in checkpoint_dir.rglob("*") if path.is_file())
    assert first.encode() not in stored and second.encode() not in stored

    feed.send(-1, 1)
    job = feed.start(feed.read(jet).map(**scoring(1, third)).filter(lambda scored: scored[0] > 0))
    logged(job, "runs the version v3 that an update has left")
    feed.output(1)
    assert job.rollback() == "v2"
    job.stop()
    stopped_with(feed, feed.read(jet).map(**scoring(1)), 1)
    stopped_with(feed, feed.read(jet).map(**scoring(2)), 1)

    assert feed.output() == [[100, "new", third], [10, "new", first], [2, None, first]]


@slow
def test_a_table_keeps_the_order_of_its_columns(feed, jet):
    @jetsnake.pandas_batch
    def columns(table):
        return pandas.Series([" ".join(table.columns)] * len(table))

    stopped_with(feed, feed.read(jet).map_batches(columns), {"b": 1, "a": 2})
    stopped_with(feed, feed.read(jet).filter(bool).map_batches(columns), {"a": 1, "b": 2})
    assert feed.output() == ["b a", "b a"]


@slow
def test_in_memory_nothing_is_written_and_nothing_goes_on(tmp_path, checkpoint_dir):
    feed = Feed(tmp_path)
    feed.send(pay("a", 1))
    with jetsnake.connect(checkpoint_dir="memory") as jet:
        job = feed.start(totals(feed, jet))
        feed.output(1)
        with pytest.raises(jetsnake.JobError, match="takes no checkpoints"):
            job.stop()
        with pytest.raises(jetsnake.JobError, match="has no checkpoints, so its state would be lost"):
            feed.start(totals(feed, jet), replace=True)
        job.suspend()
        with pytest.raises(jetsnake.JobError, match="has no checkpoints, so its state would be lost"):
            feed.start(totals(feed, jet), replace=True)
        job.resume()
        feed.send(pay("a", 1))
        assert feed.output(2) == [["a", 1], ["a", 2]]
    assert list(checkpoint_dir.iterdir()) == []


@slow
def test_by_default_a_programs_checkpoints_are_under_its_working_directory(tmp_path, monkeypatch):
    program = """if True:
        import jetsnake, sys, time
        end = int(sys.argv[1])
        def numbers(position):
            for n in range(position or 0, end):
                yield n, n + 1
        with jetsnake.connect() as jet:
            sums = jet.source(numbers).key_by(lambda n: 0).aggregate(sum=jetsnake.agg.sum(int))
            job = sums.start("sums", to=jetsnake.sinks.json("out"))
            while job.state(0) != {"sum": sum(range(end))}:
                time.sleep(0.01)
            raise KeyboardInterrupt
    """
    monkeypatch.delenv("JETSNAKE_CHECKPOINT_DIR")
    said = [run(sys.executable, "-c", program, end, cwd=tmp_path).stderr for end in (3, 5)]

    assert "starts anew" in said[0] and "goes on from its checkpoint" in said[1]
    assert [row["sum"] for row in Feed(tmp_path).output()] == [0, 1, 3, 6, 10]
    assert f"{tmp_path}/.jetsnake/checkpoints/sums" in run(COMMAND, "checkpoints", cwd=tmp_path).stdout


def test_mistakes_are_named(feed, jet, tmp_path, monkeypatch):
    stream = feed.read(jet)
    with pytest.raises(ValueError, match=r"a path, an s3:// URL or 'memory', but is 'gs://\.\.\.'"):
        jetsnake.connect(checkpoint_dir="gs://user:password@bucket")
    with pytest.raises(TypeError, match="but not frehs="):
        feed.start(stream, frehs=True)
    with pytest.raises(ValueError, match="fresh must be True or False"):
        feed.start(stream, fresh="no")
    with pytest.raises(jetsnake.JobError, match=r"there is no checkpoint in .*/missing"):
        feed.start(stream, from_checkpoint="missing")
    monkeypatch.setattr(jet._session, "checkpoint_root", str(feed.file))
    with pytest.raises(jetsnake.JobError, match=f"cannot (write|list) {feed.file}/stream"):
        feed.start(stream)
    assert jet.job("stream").status == "CANCELLED"
