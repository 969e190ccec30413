"""The archive of classes that makes the JVM start sooner, and that nothing depends on."""

import os
import sys

import pytest
from driving import environment, run

PROGRAM = "import jetsnake; print(jetsnake.connect().items('a').map(str.upper).collect())"


def shares_classes(tmp_path, **variables):
    log = tmp_path / "loaded.log"
    variables = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "JAVA_OPTS": f"-Xlog:class+load:file={log}", **variables}
    done = run(sys.executable, "-c", PROGRAM, env=environment(**variables))
    assert (done.returncode, done.stdout, done.stderr) == (0, "['A']\n", "")
    return "com.hazelcast.config.Config source: shared objects file" in log.read_text()


@pytest.mark.slow
def test_the_first_run_makes_it_and_a_damaged_one_is_made_again(tmp_path):
    folder = tmp_path / "cache/jetsnake/class-archives"
    folder.mkdir(parents=True)
    for number in range(6):
        (folder / f"{number}.jsa").touch()
    assert not shares_classes(tmp_path)
    assert shares_classes(tmp_path)
    assert not shares_classes(tmp_path, JETSNAKE_CLASS_ARCHIVE="off")
    assert sorted(path.suffix for path in folder.iterdir()) == [".jsa"] * 4 + [".stamp"]

    archive = max(folder.glob("*.jsa"), key=lambda path: path.stat().st_size)
    archive.chmod(0o600)
    os.truncate(archive, archive.stat().st_size // 4)
    assert not shares_classes(tmp_path)
    assert shares_classes(tmp_path)


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_no_obstacle(tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert not shares_classes(tmp_path)
