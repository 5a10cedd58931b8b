"""The oldest accounts that follow anyone. Trust starts from them: age cannot be faked later."""

ONE_IN = 10
FEWEST = 10


def count_founders(accounts: int) -> int:
    return max(FEWEST, accounts // ONE_IN)
