import recommendations.ranking.jobs  # noqa: F401
