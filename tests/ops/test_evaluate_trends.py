import json
import re
from functools import cache

import pytest
from django.core.management import CommandError, call_command

from ops.evaluation import events, trends
from ops.evaluation.stream import Stream, read_posts
from tests.shared_data import shared_file


@cache
def congress():
    return read_posts(shared_file("congress/tweets.jsonl.gz"))


def figure(label, text):
    return float(re.search(rf"{label}: ([\d.]+)", text)[1])


@pytest.mark.slow
def test_the_stories_of_october_2020_trend_and_the_standing_hashtag_does_not():
    printed = "\n".join(trends.report(Stream(congress())))
    without_baseline = re.sub(r"  baseline.*", "", printed)
    days = dict(re.findall(r"^2020-10-(\d\d).*((?:\n  .*)+)", without_baseline, re.MULTILINE))
    for day, terms in {
        "08": ["kidnap", "plot"],
        "10": ["#worldmentalhealthday"],
        "23": ["sudan", "israel"],
        "27": ["synagogue"],
    }.items():
        assert all(term in days[day] for term in terms), days[day]
    assert sum(bool(re.search(r"#covid19\b", day)) for day in days.values()) <= 2
    assert printed.count("#covid19") > 20


@pytest.mark.slow
def test_disasters_are_found_soon_and_alerts_are_rare():
    disasters = events.read_disasters(shared_file("crisislex/t26.jsonl.gz"))
    printed = "\n".join(events.report(congress(), disasters, seed=0))
    assert figure("Found", printed) >= 20
    assert figure("Median tweets until found", printed) <= 30
    assert figure("Called a disaster within 200 tweets", printed) >= 80
    alerts = list(events.report_alarms(congress()))[2:]
    assert len(alerts) <= 4, alerts  # under one a week, even if none of them is real


@pytest.mark.slow
def test_the_model_beats_speed_alone_on_real_cascades(capsys):
    call_command("evaluate", "virality", shared_file("cascades/url-cascades.jsonl.gz"))
    printed = capsys.readouterr().out
    assert figure("learned", printed) >= 0.75 > figure("speed alone", printed)


def test_the_commands_read_any_file_and_refuse_one_that_is_no_use(tmp_path, capsys):
    path, row = tmp_path / "rows.jsonl", {"created_at": "2019-03-04T10:00:00Z", "event": "dam"}
    rows = [
        row | {"id": n, "author": f"a{n}", "text": f"Dam burst, valley flooded {n}"}
        for n in range(9)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    call_command("evaluate", "trends", path)
    assert re.search(r"event: .*flooded.* \(disaster, 9 people", capsys.readouterr().out)
    call_command("evaluate", "events", path, path)
    assert "Disaster alerts: 1" in capsys.readouterr().out
    with pytest.raises(CommandError, match="both outcomes"):
        call_command("evaluate", "virality", path)
    for what in ("trends", "virality"):
        with pytest.raises(CommandError, match="Cannot read"):
            call_command("evaluate", what, tmp_path / "missing")
