from moderation.models.cases import Case, Copy, Flag, Picture, Report
from moderation.models.decisions import PENALTIES, Action, Appeal, Decision, Look, Note, Notice
from moderation.models.email_domains import BlockedEmailDomain

__all__ = [
    "PENALTIES",
    "Action",
    "Appeal",
    "BlockedEmailDomain",
    "Case",
    "Copy",
    "Decision",
    "Flag",
    "Look",
    "Note",
    "Notice",
    "Picture",
    "Report",
]
