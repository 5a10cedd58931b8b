from smtplib import SMTPRecipientsRefused

import pytest
from django.core.mail.backends.locmem import EmailBackend

from core import mail, runner
from core.models import Event


def test_mail_does_not_wait_for_the_worker_that_converts_video(db, mailoutbox):
    for name in ("ana", "ben"):
        mail.send_later(to=f"{name}@example.org", subject="Hello", body="Welcome")
    runner.drain(["outside"])
    assert [sent.to for sent in mailoutbox] == [["ana@example.org"], ["ben@example.org"]]


@pytest.mark.parametrize(("code", "is_retried"), [(450, True), (550, False)])
def test_an_address_that_is_refused_for_good_is_not_tried_again(db, monkeypatch, code, is_retried):
    def refuse(backend, messages):
        raise SMTPRecipientsRefused({"ana@example.org": (code, b"No")})

    monkeypatch.setattr(EmailBackend, "send_messages", refuse)
    mail.send_later(to="ana@example.org", subject="Hello", body="Welcome")
    runner.run_round("outside")
    event = Event.objects.get()
    assert (event.due_at is not None, str(code) in event.error) == (is_retried, True)
