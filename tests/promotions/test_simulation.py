import re

import pytest
from django.core.management import CommandError, call_command


def test_the_learned_rate_with_exploration_earns_more_than_the_highest_bid_alone(capsys):
    call_command("evaluate", "promotions", "--runs=10", "--pages=4000")
    printed = capsys.readouterr().out
    earned = {name: int(figure) for name, figure in re.findall(r"  (.+): (\d+)", printed)}
    assert printed.startswith("Simulated")
    assert earned["learned, with exploration"] > 1.2 * earned["highest bid alone"], printed


def test_a_simulation_of_nothing_is_refused():
    with pytest.raises(CommandError, match="must be positive"):
        call_command("evaluate", "promotions", "--runs=0")
