from allauth.account.auth_backends import AuthenticationBackend

from accounts.models import User


class SignInBackend(AuthenticationBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> User | None:
        """Every page needs the account too, so fetch both at once."""
        return User.objects.select_related("account").filter(pk=user_id, is_active=True).first()
