import pytest

from benchmarks.results import Result, exit_if_any_missed

MET = [Result("Reads", 9, "×", bar=9), Result("Fan-out", 5, "×", bar=4, is_floor=True)]


def test_a_run_fails_by_the_rows_that_miss_their_bars():
    exit_if_any_missed([*MET, Result("No bar", 1000, "×")])
    missed = [
        Result("Too slow", 9.1, "×", bar=9),
        Result("Too few", 3, "×", bar=4, is_floor=True),
        Result("Not measured", float("nan"), "×", bar=1),
    ]
    with pytest.raises(SystemExit, match=r"^Missed: Too slow; Too few; Not measured\.$"):
        exit_if_any_missed([*MET, *missed])
