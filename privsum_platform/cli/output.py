"""Writing a command's files."""

from pathlib import Path

from summarizers.errors import BadInput


def prepare_folder(folder: Path) -> None:
    """Fail now, and not after an hour's work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / ".privsum-probe"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise BadInput(f"{folder} cannot be written as a folder: {error.strerror}. Choose another --out.") from None


def replace_file(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, never half of one."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
