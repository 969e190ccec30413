"""One class and one line add an operator or a sink."""

import extension

from jetsnake._driver import ends
from jetsnake._driver.graph import Step


def test_the_example_of_an_operator_and_a_sink(jet, tmp_path):
    repeated = jet.items("2", "0", "many", "3")._then(
        jet._session.step("repeat", extension.times, {"on_error": "skip"})
    )
    sink = Step("foreach", "write_repr", builtin="write_repr", options={"path": str(tmp_path / "out")})

    repeated._write(ends.in_workers(sink)).run()

    assert (tmp_path / "out.0").read_text().split() == ["'2'"] * 2 + ["'3'"] * 3
