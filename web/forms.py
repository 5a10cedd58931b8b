from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from accounts import usernames
from accounts.actions.renaming import BETWEEN_CHANGES
from accounts.models import BROADCAST, LONGEST_BIO, LONGEST_NAME


class Renderer(TemplatesSetting):
    form_template_name = "forms/fields.html"


def _picture(label: str, shape: str) -> forms.FileField:
    return forms.FileField(
        label=label,
        required=False,
        help_text=f"JPEG, PNG, WebP or GIF, up to 16 MB. It is cut to {shape}.",
        widget=forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif"}),
    )


class ProfileForm(forms.Form):
    name = forms.CharField(required=False, help_text=f"Up to {LONGEST_NAME} characters.")
    bio = forms.CharField(
        required=False,
        help_text=f"Up to {LONGEST_BIO} characters.",
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )
    avatar = _picture("Avatar", "a square")
    remove_avatar = forms.BooleanField(label="Remove my avatar", required=False)
    header = _picture("Header", "a strip three times as wide as it is high")
    remove_header = forms.BooleanField(label="Remove my header", required=False)
    default_visibility = forms.ChoiceField(
        label="Who sees my tweets, unless I choose otherwise",
        choices=BROADCAST,
    )
    locked = forms.BooleanField(
        label="Approve each new follower",
        required=False,
        help_text="Public tweets stay public. Choose “Followers only” above to close them too.",
    )
    discoverable = forms.BooleanField(
        label="Suggest my account to others",
        required=False,
        help_text="In the directory and “Who to follow”, among similar accounts, and to newcomers.",
    )
    bot = forms.BooleanField(label="This account is automated", required=False)

    def changes(self) -> dict[str, Any]:
        changes = dict(self.cleaned_data)
        for picture in ("avatar", "header"):
            if not changes.pop(f"remove_{picture}", False) and not changes[picture]:
                del changes[picture]
        return changes


class UsernameForm(forms.Form):
    username = forms.CharField(
        label="New username",
        max_length=usernames.LONGEST_USERNAME,
        help_text=f"{usernames.USERNAME_RULE} It can change once in {BETWEEN_CHANGES.days} days.",
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
    )
