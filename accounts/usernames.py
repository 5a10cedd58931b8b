import re

from django.core.validators import RegexValidator

LONGEST_USERNAME = 30
USERNAME = re.compile(rf"\A[A-Za-z0-9_]{{1,{LONGEST_USERNAME}}}\Z")
USERNAME_RULE = f"A username is 1 to {LONGEST_USERNAME} letters (A to Z), digits or underscores."

validators = [RegexValidator(USERNAME.pattern, USERNAME_RULE)]
