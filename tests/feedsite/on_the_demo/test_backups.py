"""Backups of a site that is taking writes, bad files, and restores into a database of one's own."""

import json
import secrets
import subprocess
from types import SimpleNamespace
from zipfile import ZipFile

import psycopg
import pytest

from feedsite.launcher.backups import archive
from tests.media.samples import still
from tests.real_site import RealSite, eventually, only_line

WAITING_DUMP = "SELECT FROM pg_stat_activity WHERE application_name = 'pg_dump'"


def post_photo(site, token):
    head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
    body = head + still() + b"\r\n--cut--\r\n"
    form = {"Content-Type": "multipart/form-data; boundary=cut"}
    photo = json.load(site.request("/api/v2/media", body, token=token, headers=form))
    return site.api(token, "statuses", {"status": "look", "media_ids": [photo["id"]]})["id"]


@pytest.fixture(scope="module")
def made(site, tmp_path_factory):
    """One tweet is deleted, with its photo, and another is posted, while the dump is held up."""
    file = tmp_path_factory.mktemp("backups") / "site.zip"
    token = site.tokens("demo")["demo"]
    deleted = post_photo(site, token)
    with site.database() as database, site.database() as gate:
        [(photo,)] = database.execute(
            "SELECT file FROM tweets_attachment WHERE tweet_id = %s", [deleted]
        )
        content = (site.data.media / photo).read_bytes()
        with gate.transaction():
            gate.execute("LOCK django_admin_log")
            backup = subprocess.Popen([*site.command, "backup", file], env=site.environment)
            eventually(lambda: database.execute(WAITING_DUMP).rowcount, 60)
            site.api(token, f"statuses/{deleted}?delete_media=true", method="DELETE")
            eventually(lambda: not (site.data.media / photo).exists())
            late = site.api(token, "statuses", {"status": "too late"})["id"]
            assert not file.exists()
        assert backup.wait(60) == 0
    return SimpleNamespace(file=file, deleted=deleted, late=late, photo=photo, content=content)


@pytest.fixture(scope="module")
def elsewhere(site, made):
    """A site on servers that it does not run. Its first restore is killed part of the way."""
    with site.database() as database:
        database.execute("CREATE ROLE tenant LOGIN")
        database.execute("CREATE DATABASE elsewhere OWNER tenant")
    url = site.data.database_url.replace("feedsite@/feedsite", "tenant@/elsewhere")
    stores = {"DATABASE_URL": url, "REDIS_URL": site.data.redis_url("timelines") + "?db=1"}
    with RealSite(**stores) as new, psycopg.connect(url, autocommit=True) as new.connection:
        new.redis = site.store("timelines", db=1)
        new.redis.mset({"fs1:home:1": "from before", "another-program": "kept"})
        with site.database(dbname="elsewhere") as gate, gate.transaction():
            gate.execute("CREATE TABLE tweets_tweet ()")  # the restore waits when it gets here
            first = subprocess.Popen([*new.command, "restore", made.file], env=new.environment)
            eventually(lambda: gate.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount, 60)
            first.kill()
            first.wait()
            raise psycopg.Rollback
        new.refusal = only_line(new.run("up", "--port", new.port))
        new.manage("restore", made.file)
        yield new


def test_a_backup_is_of_one_moment_with_the_files_of_that_moment(site, made, elsewhere):
    alive = "SELECT id::text FROM tweets_tweet WHERE id = ANY(%s::bigint[]) AND deleted_at IS NULL"
    found = elsewhere.connection.execute(alive, [[made.deleted, made.late]]).fetchall()
    assert found == [(made.deleted,)]
    assert (elsewhere.data.media / made.photo).read_bytes() == made.content
    assert not list(site.data.media.glob(".*"))


def test_a_half_restored_site_does_not_start_and_the_restore_can_be_repeated(made, elsewhere):
    assert "did not finish. Run it again." in elsewhere.refusal
    elsewhere.data.restoring.mkdir()  # as if it had been killed just after its commit
    assert "Restored" in elsewhere.manage("restore", made.file)
    assert not elsewhere.data.restoring.exists()


def test_what_redis_held_of_the_site_is_dropped(elsewhere):
    assert elsewhere.redis.mget("fs1:home:1", "another-program") == [None, b"kept"]


def test_a_database_in_use_is_refused(site, made):
    with RealSite(DATABASE_URL=site.data.database_url) as new:
        assert "database is not empty" in only_line(new.run("restore", made.file))
        assert not list(new.data.path.iterdir())


def test_a_backup_is_taken_before_migrations_and_they_wait_for_it(elsewhere):
    last = "FROM django_migrations WHERE app = 'admin' AND name LIKE '0003%'"  # it alters nothing
    elsewhere.connection.execute(f"DELETE {last}")
    blocked = elsewhere.data.path / "not-a-folder"
    blocked.touch()
    failed = elsewhere.run("migrate", FEEDSITE_BACKUP_DIR=str(blocked))
    assert (failed.returncode, "Nothing was migrated" in failed.stderr) == (1, True)

    assert elsewhere.tokens("demo")  # any command that starts the stores migrates, as `up` does
    [file] = elsewhere.data.backups.iterdir()
    with archive.reading(file) as (_, manifest):
        assert sum(name.startswith("admin.") for name in manifest.migrations) == 2
    assert elsewhere.connection.execute(f"SELECT {last}").rowcount == 1


def flipped(content, at):
    changed = bytearray(content)
    changed[at] ^= 1
    return changed


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda whole: b"", "cut off"),
        (lambda whole: whole[: len(whole) // 2], "cut off"),
        (lambda whole: whole[:-1], "cut off"),
        (lambda whole: flipped(whole, 10), "damaged"),  # a date, which no CRC covers
        (lambda whole: flipped(whole, len(whole) // 2), "damaged"),
    ],
)
def test_a_bad_file_is_refused_before_anything_changes(made, tmp_path, spoil, words):
    (tmp_path / "bad.zip").write_bytes(spoil(made.file.read_bytes()))
    with RealSite() as new:
        assert words in only_line(new.run("restore", tmp_path / "bad.zip"))
        assert not list(new.data.path.iterdir())


@pytest.mark.parametrize(
    "change", [{"release": "99.0.0"}, {"format": 2}, {"migrations": ["tweets.9999_later"]}]
)
def test_a_backup_from_a_newer_release_is_refused(made, tmp_path, change):
    with ZipFile(made.file) as old, archive.writing(tmp_path / "newer.zip") as newer:
        newer.writestr(
            archive.MANIFEST, json.dumps(json.loads(old.read(archive.MANIFEST)) | change)
        )
        for name in (archive.DATABASE, "keys/secret-key"):
            newer.writestr(name, old.read(name))
    with RealSite() as new:
        assert "Upgrade this one first" in only_line(new.run("restore", tmp_path / "newer.zip"))
        assert not list(new.data.path.iterdir())


def test_mistakes_get_one_line(site, made, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert "is not a backup" in only_line(site.run("backup", notes))
    assert notes.read_text() == "mine"
    assert "No such file" in only_line(site.run("backup", tmp_path / "absent/site.zip"))
    assert "the site serves" in only_line(site.run("backup", site.data.static / "site.zip"))
    with RealSite() as empty:
        assert "there is no site" in only_line(empty.run("backup", tmp_path / "site.zip"))
        assert "No such file" in only_line(empty.run("restore", tmp_path / "site.zip"))
        other_key = empty.run("restore", made.file, FEEDSITE_SECRET_KEY=secrets.token_hex(32))
        assert "not the key in the backup" in only_line(other_key)
