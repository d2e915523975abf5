"""Small histories for tests, in each form that people keep them."""

import os
import shutil
import subprocess

from tests.support import require

KEEPS = "# Privacy\n\nWe do not sell your data. We keep receipts for 30 days.\n\n* your name\n* your age\n"
RESTYLED = (
    "Privacy\n===\n\nWe do **not** sell your data.\n\nWe keep [receipts](/r) for 30 days.\n\nyour name\n\nyour age\n"
)
SELLS = KEEPS.replace("do not sell", "sell")
WALL = "Just a moment...\n\nVerify you are human by completing the action below."


def git(folder, *arguments, date="2020-01-01"):
    require(shutil.which("git"), "git")
    who = {f"GIT_{role}_{field}": "a@example.com" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}
    variables = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": f"{date}T12:00:00+0200", **who}
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, env=variables, check=True, capture_output=True)
    return done.stdout.decode()


def write_files(folder, files):
    """None removes a file."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_bytes(text.encode())
    return folder


def commit(folder, date, files, subject="Record new changes"):
    write_files(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", subject, date=date)
    return folder
