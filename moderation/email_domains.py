from links import addresses
from moderation.models import BlockedEmailDomain


def domain_in(typed: str) -> str:
    """The domain of an address, or a bare one, in ASCII. Empty if it is neither."""
    return addresses.domain_of("https://" + typed.rpartition("@")[2].removeprefix("*."))


def is_blocked(email: str) -> bool:
    labels = domain_in(email).split(".")
    enclosing = [".".join(labels[start:]) for start in range(len(labels))]
    return BlockedEmailDomain.objects.filter(domain__in=enclosing).exists()
