"""The API's reference, drawn from the same descriptions as its OpenAPI schema."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from api.reference import types
from api.reference.operations import operations

NEEDS = {
    "nothing": gettext_lazy("No token"),
    "reader": gettext_lazy("No token, unless the site is members-only"),
    "app": gettext_lazy("An app’s token"),
    "user": gettext_lazy("A person’s token"),
}


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    endpoints = [
        {
            "group": operation.group,
            "operation": operation,
            "needs": NEEDS[operation.needs],
            "gives": _in_words(operation.gives),
            "fields": list(_fields(operation.takes)),
        }
        for operation in operations()
    ]
    shapes = [
        (name, list(_fields(types.of_notation(shape))))
        for name, shape in sorted(types.shapes().items())
    ]
    return render(request, "developers/reference.html", {"endpoints": endpoints, "shapes": shapes})


def _fields(schema: types.Schema, within: str = "") -> Iterator[tuple[str, str, bool]]:
    """Each field's name, its type, and whether it must be there. Nested ones are flattened."""
    for name, field in schema.get("properties", {}).items():
        path = f"{within}[{name}]" if within else name
        is_required = name in schema["required"]
        inner = list(_fields(field, path)) or list(_fields(field.get("items", {}), f"{path}[]"))
        for leaf, type, is_needed in inner or [(path, _in_words(field), True)]:
            yield leaf, type, is_required and is_needed


def _in_words(schema: types.Schema) -> str:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return format_html(_("{type} or null"), type=_in_words(schema["anyOf"][0]))
    if "enum" in schema:
        return " | ".join(schema["enum"])
    if "additionalProperties" in schema:
        return format_html(_("{type}, by name"), type=_in_words(schema["additionalProperties"]))
    if schema.get("maxItems") == 0:
        return _("an empty list")
    if "items" in schema:
        return format_html(_("list of {type}"), type=_in_words(schema["items"]))
    type = str(schema.get("format", schema["type"])).replace("binary", "file")
    if "maxLength" not in schema:
        return type
    return _("%(type)s, at most %(most)s characters") % {
        "type": type,
        "most": f"{schema['maxLength']:,}",
    }
