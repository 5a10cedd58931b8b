from links import addresses
from moderation.models import BlockedEmailDomain


def is_blocked(email: str) -> bool:
    labels = addresses.domain_of("https://" + email.rpartition("@")[2]).split(".")
    enclosing = [".".join(labels[start:]) for start in range(len(labels))]
    return BlockedEmailDomain.objects.filter(domain__in=enclosing).exists()
