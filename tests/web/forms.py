"""A form as a browser holds one: opened at one moment, and sent at a later one."""

from html.parser import HTMLParser


class Tab(HTMLParser):
    """The first form in a page's `main`, with the values that it shows."""

    def __init__(self, person, path, html=None):
        super().__init__()
        self.person, self.path, self.values = person, path, {}
        self.select = self.textarea = None
        main = (html or person.page(path)).partition("<main")[2]
        forms = [form.partition("</form>")[0] for form in main.split("<form")[1:]]
        self.feed(next(form for form in forms if "/auth/logout/" not in form))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, type = attrs.get("name"), attrs.get("type")
        if tag == "input" and type != "file" and (type != "checkbox" or "checked" in attrs):
            usual = "on" if type == "checkbox" else ""
            self.values.setdefault(name, []).append(attrs.get("value", usual))
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in attrs or self.select not in self.values):
            self.values[self.select] = [attrs["value"]]
        elif tag == "textarea":
            self.textarea = name

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.removeprefix("\n").replace("\n", "\r\n")]
            self.textarea = None

    def save(self, *, expect=302, **changes):
        """None unticks a box."""
        fields = {name: v for name, v in (self.values | changes).items() if v is not None}
        response = self.person.browser.post(self.path, fields)
        assert response.status_code == expect, response.text
        return response
