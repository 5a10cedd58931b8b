import re

from django.core.validators import RegexValidator

LONGEST_USERNAME = 30
USERNAME = re.compile(rf"\A[A-Za-z0-9_]{{1,{LONGEST_USERNAME}}}\Z")
USERNAME_RULE = f"A username is 1 to {LONGEST_USERNAME} letters (A to Z), digits or underscores."

validators = [RegexValidator(USERNAME.pattern, USERNAME_RULE)]

# A table of (name, id): each name, in lower case, that a local account has or once had.
EVERY_NAME = """(
    SELECT lower(username) AS name, id FROM accounts_account WHERE domain = ''
    UNION ALL SELECT name, account_id FROM accounts_formerusername)"""
