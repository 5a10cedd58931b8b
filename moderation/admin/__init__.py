from moderation.admin import lists, members, queue  # noqa: F401  (each registers its pages)
