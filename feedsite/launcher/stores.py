"""PostgreSQL and the two Redis stores: the bundled ones, or those named in the environment."""

import os

import psycopg
import redis

from feedsite.datadir import DataDir
from feedsite.launcher import postgres
from feedsite.launcher.errors import LaunchError
from feedsite.launcher.programs import program
from feedsite.launcher.supervisor import Child, Supervisor

CONNECT_SECONDS = 5


def make_folders(data: DataDir) -> None:
    os.umask(0o022)
    # Others may pass through these two, as PostgreSQL's user must, but not list them.
    for folder in (data.path, data.sockets):
        folder.mkdir(parents=True, exist_ok=True)
        if folder.lstat().st_uid != os.geteuid():
            raise LaunchError(f"{folder} belongs to another user. Run Feedsite as that user.")
        folder.chmod(0o711)
    for folder in (data.logs, data.media, data.socket("any").parent):
        folder.mkdir(mode=0o700, exist_ok=True)


def refuse_half_restored(data: DataDir) -> None:
    if data.restoring.exists():
        raise LaunchError(f"a restore into {data.path} did not finish. Run it again.")


def start(supervisor: Supervisor, data: DataDir) -> None:
    """Start each store that the environment does not name, and wait until all answer."""
    check_named()
    if not os.environ.get("DATABASE_URL"):
        postgres.start(supervisor, data)
    if os.environ.get("REDIS_URL"):
        return
    _start_valkey(supervisor, data, "queue", [])
    if not os.environ.get("TIMELINE_REDIS_URL"):
        memory = os.environ.get("FEEDSITE_TIMELINE_MEMORY", "512mb")
        evict = ["--maxmemory", memory, "--maxmemory-policy", "allkeys-lru"]
        _start_valkey(supervisor, data, "timelines", evict)


def _start_valkey(supervisor: Supervisor, data: DataDir, name: str, flags: list[str]) -> None:
    socket = data.socket(name)
    flags = [*flags, "--port", "0", "--unixsocket", str(socket)]
    flags += ["--save", "", "--dir", str(socket.parent), "--dbfilename", f"{name}.rdb"]
    log = data.logs / f"valkey-{name}.log"
    supervisor.start(Child(f"Valkey ({name})", [program("valkey-server"), *flags], log=log))
    supervisor.wait_until(lambda: _redis_fault(data.redis_url(name)) is None, what="Valkey")


def check_named() -> None:
    for variable, find_fault in (
        ("DATABASE_URL", _postgres_fault),
        ("REDIS_URL", _redis_fault),
        ("TIMELINE_REDIS_URL", _cluster_fault),
    ):
        if (url := os.environ.get(variable)) and (fault := find_fault(url)):
            raise LaunchError(f"cannot reach the database at {variable}: {fault}")


def _postgres_fault(url: str) -> str | None:
    try:
        psycopg.connect(url, connect_timeout=CONNECT_SECONDS).close()
    except psycopg.ProgrammingError:
        # The library's message would quote the URL, password and all.
        return "it is not a URL like postgres://user:password@host/name."
    except psycopg.OperationalError as error:
        return str(error).splitlines()[0]
    return None


def _cluster_fault(urls: str) -> str | None:
    """One node that answers is enough to find the rest."""
    faults = [_redis_fault(url) for url in urls.split(",")]
    return faults[0] if all(faults) else None


def _redis_fault(url: str) -> str | None:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=CONNECT_SECONDS) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        return str(error)
    return None
