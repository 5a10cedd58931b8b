from core import mail
from core.events import handles
from core.models import Event
from core.tasks import RUN_TASK, TASK_DUE, tasks


@handles(TASK_DUE, name=RUN_TASK)
def run_tasks(events: list[Event]) -> None:
    for event in events:
        tasks[event.payload["task"]].run()


@handles(mail.MAIL_QUEUED, name="core.send_mail")
def send_mail(events: list[Event]) -> None:
    for event in events:
        mail.send(event)
