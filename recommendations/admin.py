import recommendations.ranking.admin  # noqa: F401
