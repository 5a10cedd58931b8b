from django.db import models


class Hold(models.Model):
    """A tweet that was held as it was posted. See `tweets.actions.releasing`."""

    id = models.BigIntegerField(primary_key=True)  # the one that its author was given
    released_as = models.BigIntegerField(null=True)
