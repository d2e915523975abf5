"""The folder that holds a site's state, and the secret key in it."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

from summarizers.errors import BadInput

DATABASE_FILE = "privsum.sqlite3"
SECRET_KEY_FILE = "secret_key"


def location() -> Path:
    return (
        Path(os.environ.get("PRIVSUM_HOME") or platformdirs.user_data_dir("privsum", appauthor=False))
        .expanduser()
        .resolve()
    )


def may_have_database() -> bool:
    return bool(os.environ.get("DATABASE_URL")) or (location() / DATABASE_FILE).exists()


def home() -> Path:
    """The folder, which is made on first use."""
    path = location()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be made: {error.strerror}. Set PRIVSUM_HOME to a folder you can write."
        ) from None
    return path


def secret_key(folder: Path) -> str:
    """Made on first use, and readable by its owner alone."""
    path = folder / SECRET_KEY_FILE
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
