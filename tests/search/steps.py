def ask(person, q, *, expect=200, **query):
    response = person.app.get("/api/v2/search", {"q": q, **query})
    assert response.status_code == expect, response.content
    return response.json()


def tweets(person, q, **query):
    return [status["id"] for status in ask(person, q, type="statuses", **query)["statuses"]]


def names(person, q, **query):
    return [one["username"] for one in ask(person, q, type="accounts", **query)["accounts"]]


def tags(person, q, **query):
    return [tag["name"] for tag in ask(person, q, type="hashtags", **query)["hashtags"]]
