from decimal import Decimal

import pytest

from jetsnake._codec import from_java, json_values

FLOATS = ["0.1", "1.50", "0.0", "1e-5", "0.30000000000000004", "0.10000000000000001", "5e-324", "1.0E308"]
DECIMALS = ["12345678901234567.89", "1234567890123456.25", "600000000000000.12", "1E+400", "1e-400"]


@pytest.mark.parametrize(
    ("text", "kind"), [*((each, float) for each in FLOATS), *((each, Decimal) for each in DECIMALS)]
)
def test_a_number_is_the_same_from_a_file_from_kafka_and_from_java(text, kind):
    values = [json_values.of_record(text.encode()), *json_values.of_records([text.encode()]), from_java.parsed(text)]
    assert list(map(repr, values)) == [repr(kind(text))] * 3


@pytest.mark.parametrize("text", ["1e" + "9" * 30, "[" * 91 + "]" * 91, "1, 2", ""])
def test_a_bad_record_is_refused_alone_and_among_others(text):
    assert json_values.of_records([b"1", text.encode()]) is None
    with pytest.raises(ValueError, match=r"out of range|levels deep|Extra data|Expecting value"):
        json_values.of_record(text.encode())
