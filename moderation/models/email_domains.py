from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


class BlockedEmailDomain(models.Model):
    domain = models.CharField(
        max_length=253,
        unique=True,
        help_text=_("Such as example.org. Its subdomains are blocked too."),
    )
    note = models.CharField(max_length=200, blank=True, help_text=_("Only moderators see it."))
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    def __str__(self) -> str:
        return self.domain
