def gettext_noop(text: str) -> str:
    """Marks text for translation, in code that must not import Django."""
    return text
