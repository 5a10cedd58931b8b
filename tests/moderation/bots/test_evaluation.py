import re

import pytest
from django.core.management import CommandError

from tests.recommendations.suggested import run
from tests.shared_data import shared_file


def figure(label, text):
    return float(re.search(rf"{label}: ([\d.]+)", text)[1])


@pytest.mark.slow
def test_the_learner_tells_the_bots_of_the_stock_set():
    printed = run("evaluate", "bots", shared_file("bots/cresci-stock-2018.csv.gz"))
    assert figure("learned, 5-fold", printed) >= 0.95


@pytest.mark.slow
def test_the_rules_catch_scripted_bots_and_spare_congress():
    printed = run("evaluate", "bot-rules", shared_file("congress/tweets.jsonl.gz"))
    assert figure("Accounts ever flagged", printed) < 2
    for kind in ("timer", "copy-paste ring", "link spammer", "follow churner", "mention spammer"):
        assert figure(kind, printed) >= 90


def test_transfer_is_reported_and_bad_files_are_named(tmp_path, capsys):
    for name, bots_like in (("a.csv", 0), ("b.csv", 100)):
        rows = [f"{bots_like + n},1.0\n{100 - bots_like + n},FALSE\n" for n in range(10)]
        (tmp_path / name).write_text("likes,bot\nnan,1\nmany,0\n1,maybe\n2.000,0\n" + "".join(rows))
    printed = run("evaluate", "bots", tmp_path / "a.csv", tmp_path / "b.csv")
    assert figure("learned, 5-fold", printed) == 1
    assert figure("trained on a.csv, tested on b.csv", printed) == 0
    warnings = capsys.readouterr().err
    assert "Line 3: likes is not a number" in warnings
    assert "Line 5: likes is 2.000. Write it with no separator" in warnings

    (few := tmp_path / "few.csv").write_text("likes,bot\n1,1\n")
    with pytest.raises(CommandError, match="at least 5 bots and 5 people"):
        run("evaluate", "bots", few)
    few.write_text("friends,bot\n" + "7,1\n8,0\n" * 5)
    with pytest.raises(CommandError, match="no figures in the columns followers"):
        run("evaluate", "bots", few)
    for what in ("bots", "bot-rules"):
        with pytest.raises(CommandError, match="Cannot read"):
            run("evaluate", what, tmp_path / "missing")
    with pytest.raises(CommandError, match="--hours"):
        run("evaluate", "bot-rules", few, "--hours", "0")
