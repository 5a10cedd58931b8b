"""A hashtag's timeline with `any[]`, `all[]` and `none[]`."""

from itertools import chain, combinations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.media.samples import still

TAGS = ("oak", "elm", "ash", "yew")
ASKED = [
    {"any": ["elm"]},
    {"any": ["ELM", "oak", "#ash", "unused", ""]},
    {"all": ["elm", "Ash"]},
    {"all": ["elm", "unused"]},
    {"none": ["elm", "ash"]},
    {"none": ["oak"]},
    {"any": ["elm"], "all": ["ash"], "none": ["yew"]},
]


def test_every_page_is_exact_in_both_directions(ana, ben, cy):
    every_set = chain.from_iterable(combinations(TAGS, size) for size in range(1, 5))
    tagged = {ben.tweet(" ".join(f"#{tag}" for tag in tags)): set(tags) for tags in every_set}
    everything = "#oak #elm #ash"
    ben.tweet(everything, visibility="private")
    ben.delete(ben.tweet(everything))
    cy.tweet(everything)
    ana.relate("mute", cy)
    for asked in ASKED:
        any_of, all_of, none_of = (
            {tag.lower().lstrip("#") for tag in asked.get(name, ())}
            for name in ("any", "all", "none")
        )
        expected = [
            id
            for id, tags in reversed(tagged.items())
            if tags & {"oak", *any_of} and tags >= all_of and not tags & none_of
        ]
        query = {f"{name}[]": tags for name, tags in asked.items()} | {"limit": 2}
        assert list(chain(*ana.pages("timelines/tag/oak", **query))) == expected, asked
        upward = []
        while page := ana.ids("timelines/tag/oak", min_id=upward[0] if upward else 0, **query):
            upward = page + upward
        assert upward == expected, asked


def test_they_combine_with_only_media(ana, nobody):
    def with_photo(text):
        photo = ana.app.post("/api/v2/media", {"file": SimpleUploadedFile("a.jpg", still())})
        return ana.tweet(text, media_ids=[photo.json()["id"]])

    wanted = with_photo("#elm")
    with_photo("#elm #ash")
    ana.tweet("#elm")
    assert nobody.ids("timelines/tag/oak", any="elm", none="ash", only_media=True) == [wanted]


@pytest.mark.parametrize("name", ["any", "all", "none"])
def test_too_many_are_refused(nobody, name):
    tags = [f"tag{number}" for number in range(21)]
    assert nobody.get("timelines/tag/oak", **{f"{name}[]": tags[:20]}) == []
    assert f"{name}:" in nobody.get("timelines/tag/oak", expect=422, **{f"{name}[]": tags})["error"]
