import recommendations.ranking.admin
import recommendations.suggestions.admin  # noqa: F401
