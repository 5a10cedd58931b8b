from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils.translation import gettext_lazy as _


class Entry(models.Model):
    """A tweet in the inverted index. `keys` finds candidates, and `words` decides."""

    id = models.BigIntegerField(primary_key=True)  # the tweet's
    words = models.TextField()  # its words in order, then its marks, each between spaces
    keys = ArrayField(models.IntegerField())  # hashes of those, and of adjacent pairs of words

    class Meta:
        verbose_name = _("index entry")
        verbose_name_plural = _("index entries")
        indexes = [GinIndex(fields=["keys"], name="search_keys")]

    def __str__(self) -> str:
        return f"Entry of tweet {self.pk}"
