import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from benchmarks.running_site import running_site
from tests.support import CLOSES, POLICY, ROOT, privsum

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_works_outside_the_checkout(tmp_path, source):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
        target = next(tmp_path.glob("*.whl"))
    venv.create(tmp_path / "env", with_pip=True)
    subprocess.run(
        [tmp_path / "env/bin/pip", "install", "--quiet", *["--no-deps"] * (source == "git"), target], check=True
    )
    if source == "git":  # The wheel's run shows that the dependencies are declared, so this one borrows them.
        next(tmp_path.glob("env/lib/*/site-packages")).joinpath("borrowed.pth").write_text(
            sysconfig.get_path("purelib")
        )
    command, home = (str(tmp_path / "env/bin/privsum"),), Path(tmp_path, "home")
    assert CLOSES in privsum(home, "summarize", "-", command=command, stdin=POLICY).stdout
    home.mkdir()
    with running_site(home, "--no-workers", command=command) as site:
        assert b"Welcome to PrivSum" in urllib.request.urlopen(site.setup_link).read()
        assert b"--accent" in urllib.request.urlopen(f"{site.url}/static/privsum.css").read()
    demo = next(tmp_path.glob("env/lib/*/site-packages/annotations/portal/demo"))
    assert "Services: 10" in privsum(home, "import", demo, "--name", "terms", command=command).stdout
    run = privsum(home, "evaluate", "--dataset", "terms", "--preset", "quick", "--out", "report", command=command)
    assert (tmp_path / "report/report.html").exists(), run.stderr
