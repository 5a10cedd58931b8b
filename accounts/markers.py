"""Where an account has read up to. Its pages and its apps share these."""

from typing import TYPE_CHECKING

from django.db import models
from django.db.models.functions import Now

from core import db

if TYPE_CHECKING:
    from accounts.models import Account


class Timeline(models.TextChoices):
    HOME = "home"
    NOTIFICATIONS = "notifications"


class Marker(models.Model):
    account = models.ForeignKey(
        "accounts.Account", models.CASCADE, related_name="+", db_index=False
    )
    timeline = models.CharField(max_length=13, choices=Timeline)
    last_read_id = models.BigIntegerField()
    version = models.BigIntegerField(db_default=1)  # counts the changes
    updated_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "timeline"], name="unique_marker")
        ]

    def __str__(self) -> str:
        return f"Marker {self.pk}"


SET = """
INSERT INTO accounts_marker AS marker (account_id, timeline, last_read_id)
VALUES (%(account)s, %(timeline)s, %(id)s)
ON CONFLICT (account_id, timeline) DO UPDATE
SET last_read_id = excluded.last_read_id, version = marker.version + 1, updated_at = now()
RETURNING """


def set_marker(*, account: "Account", timeline: str, last_read_id: int) -> Marker:
    """The latest write wins, so a marker can move back as well as on."""
    params = {"account": account.pk, "timeline": Timeline(timeline).value, "id": last_read_id}
    [row] = db.rows(SET + db.columns_of(Marker, "marker"), params)
    return db.take_model(Marker, row)[0]
