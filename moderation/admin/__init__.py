from moderation.admin import lists, members, queue  # noqa: F401  (each registers its pages)
from moderation.bots import admin as bots  # noqa: F401
from moderation.offensive import admin  # noqa: F401
