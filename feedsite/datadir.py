"""Where a site keeps its files. Shared by the settings and the launcher, so free of Django."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

# A Unix socket's path holds about 100 bytes, and ours add up to 24 to their folder's.
LONGEST_SOCKET_FOLDER = 76


def home() -> Path:
    """The parent of the default data folders, and of the downloaded servers."""
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root, and no other user can enter root's home.
        return Path("/var/lib/feedsite")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "feedsite"


@dataclass(frozen=True)
class DataDir:
    path: Path

    @classmethod
    def from_environment(cls, *, demo: bool = False) -> "DataDir":
        chosen = os.environ.get("FEEDSITE_DATA_DIR") or home() / ("demo" if demo else "site")
        return cls(Path(chosen).expanduser().resolve())

    @property
    def postgres(self) -> Path:
        return self.path / "postgres"

    @property
    def media(self) -> Path:
        return self.path / "media"

    @property
    def static(self) -> Path:
        return self.path / "static"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def restoring(self) -> Path:
        """Exists from the first change that a restore makes until its last."""
        return self.path / "restoring"

    @property
    def address_file(self) -> Path:
        """Holds the address of the last start, so that commands print working links."""
        return self.path / "address"

    @property
    def sockets(self) -> Path:
        inside = self.path / "run"
        if len(bytes(inside)) <= LONGEST_SOCKET_FOLDER:
            return inside
        return Path("/tmp") / f"feedsite-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    @property
    def postgres_sockets(self) -> Path:
        return self.sockets / "pg"

    def socket(self, name: str) -> Path:
        return self.sockets / "app" / f"{name}.sock"

    @property
    def database_url(self) -> str:
        return f"postgres://feedsite@/feedsite?host={quote(str(self.postgres_sockets))}"

    def redis_url(self, name: str) -> str:
        return f"unix://{quote(str(self.socket(name)))}"

    def secret(self, name: str, *, random_bytes: int = 48) -> str:
        """A random value, made on first use and kept in a file that only its owner can read."""
        file = self.path / name
        if not file.exists():
            self.path.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(random_bytes))
                draft.flush()
                # A link never replaces a file, so processes that start together agree.
                with suppress(FileExistsError):
                    os.link(draft.name, file)
        return file.read_text().strip()
