import pytest

BOTH = {"timeline[]": ["home", "notifications"]}


def test_a_marker_is_its_accounts_own_and_counts_its_changes(ana, ben):
    assert ana.get("markers", **BOTH) == {}
    ana.post("markers", {"home": {"last_read_id": "9"}, "notifications": {"last_read_id": 4}})
    moved = ana.app.post("/api/v1/markers", {"home[last_read_id]": "7"}).json()
    assert list(moved) == ["home"]
    assert (moved["home"]["last_read_id"], moved["home"]["version"]) == ("7", 2)
    assert moved["home"]["updated_at"].endswith("Z")
    assert ana.get("markers", timeline="home") == moved
    assert ana.get("markers", **BOTH)["notifications"]["last_read_id"] == "4"
    assert (
        ben.get("markers", **BOTH) == ana.get("markers") == ana.get("markers", timeline="x") == {}
    )


@pytest.mark.parametrize("home", ["7", {}, {"last_read_id": "x"}, {"last_read_id": 2**63}])
def test_a_bad_marker_is_refused_and_nothing_is_saved(ana, home):
    body = {"notifications": {"last_read_id": 1}, "home": home}
    assert "home[" in ana.post("markers", body, expect=422)["error"]
    assert ana.get("markers", **BOTH) == {}
