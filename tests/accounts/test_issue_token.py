import pytest
from django.core.management import CommandError, call_command

from accounts.models import Token
from tests.factories import AccountFactory


def test_prints_a_working_token_for_each_name_imported_ones_too(ana, client, capsys):
    AccountFactory(username="Imported", imported=True)
    call_command("issue_token", "ana", "imported")
    tokens = dict(line.split() for line in capsys.readouterr().out.splitlines())
    assert list(tokens) == ["ana", "imported"]
    headers = {"Authorization": f"Bearer {tokens['imported']}"}
    assert (
        client.post("/api/v1/statuses", {"status": "hi"}, headers=headers).json()["account"]["acct"]
        == "Imported"
    )


def test_an_unknown_name_issues_nothing(ana):
    with pytest.raises(CommandError, match="No account is named nope"):
        call_command("issue_token", "ana", "nope")
    assert not Token.objects.exists()
