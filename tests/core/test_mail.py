from core import mail, runner


def test_mail_does_not_wait_for_the_worker_that_converts_video(db, mailoutbox):
    for name in ("ana", "ben"):
        mail.send_later(to=f"{name}@example.org", subject="Hello", body="Welcome")
    runner.drain(["outside"])
    assert [sent.to for sent in mailoutbox] == [["ana@example.org"], ["ben@example.org"]]
