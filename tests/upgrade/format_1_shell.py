"""Run by the first release's `shell`, for the rows that take a site weeks of use to make."""

from unittest import mock

import numpy as np
from django.contrib.auth.models import Group, Permission
from django.test import override_settings
from django.utils import timezone

from accounts.models import Account, User
from moderation.bots import training as bots
from moderation.bots.models import BotCheck
from moderation.models import Scorer
from moderation.offensive.features import VERSION
from moderation.offensive.model import shipped
from recommendations.ranking import features, impressions, training, versions
from timelines import planning

random = np.random.default_rng(1)
showings = []
for stamp in range(1, 200):
    values = random.random((10, len(features.NAMES)), np.float32)
    engaged = values[:, 0] == values[:, 0].max()
    showings.append(training.Showing(stamp, values, random.random(10, np.float32), engaged))
with mock.patch.object(impressions, "showings", return_value=showings):
    versions.train()

checks = list(BotCheck.objects.order_by("pk"))
lessons = [
    bots.Lesson(timezone.now(), one.pk, n % 2 == 0, one.figures | {"repeated": n % 2 or 900}, 0.5)
    for n, one in enumerate(checks)
]
with mock.patch.object(bots, "_lessons", return_value=lessons):
    bots.train()

results = dict.fromkeys(("learned_from", "tested_on", "mistakes", "live_mistakes"), 20)
Scorer.objects.create(
    state="live", arrays=shipped().to_bytes(), features_version=VERSION, **results
)

celebrity, busy = Account.objects.order_by("-followers_count")[:2]
with override_settings(FANOUT_PLAN="pull"):
    planning.review({celebrity.pk: celebrity.last_tweet_id})
planning.begin_plan(planning.authors([busy.pk])[0])

helper = User.objects.get(username="cy")
helper.groups.add(Group.objects.get())
helper.user_permissions.add(Permission.objects.get(codename="view_invite"))
