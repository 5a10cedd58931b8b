import recommendations.ranking.jobs
import recommendations.suggestions.jobs  # noqa: F401
