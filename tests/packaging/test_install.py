"""Lexfit as pip installs it, run outside the checkout. Its dependencies are borrowed."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from lexfit import Client
from tests.service.servers import ROOT, Process

PLANETS = ROOT / "examples" / "planets.csv"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository whose one commit is the working tree."""
    source = tmp_path_factory.mktemp("source")
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), names.splitlines()):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *words, cwd=source)
    return source


def files_in(folder):
    return {path.relative_to(folder) for path in folder.glob("lexfit*/**/*")}


def install(source, folder):
    """Make an environment with the wheel, and give its site-packages. Git gives the same files."""
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    pip = [folder / "env/bin/python", "-m", "pip"]
    run(*pip, "wheel", "--no-deps", source, cwd=folder)
    adding = [*pip, "install", "--no-deps", "--no-compile"]
    run(*adding, "--target", "from-git", f"git+{source.as_uri()}", cwd=folder)
    run(*adding, *folder.glob("lexfit-*.whl"), cwd=folder)
    [site] = folder.glob("env/lib/python*/site-packages")
    assert files_in(folder / "from-git") == files_in(site)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copy(Path(__file__).with_name("shared_cache.py"), site)
    return site


def test_an_installed_copy_fits_and_serves(source, tmp_path, monkeypatch):
    site = install(source, tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("LEXFIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CHECKOUT", str(ROOT))
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "shared_cache.Locator")
    lexfit, python = tmp_path / "env/bin/lexfit", tmp_path / "env/bin/python"

    where = run(python, "-c", "import lexfit; print(lexfit.__file__)", cwd=tmp_path)
    fitted = json.loads(run(lexfit, "fit", PLANETS, "--target", "period", "--json", cwd=tmp_path))
    with Process([lexfit, "serve", "--port", 0, "--workers", 1], cwd=tmp_path) as serve:
        client = Client(serve.url)
        served = client.wait(client.submit(client.upload(PLANETS).id, "period").id, timeout=300)
        assert client.job(fitted["id"]).state == "succeeded"
        assert serve.stop() == 0

    assert where.startswith(str(site))
    assert served.best.formula == fitted["best"]["formula"]
    assert served.best.r2 > 0.99


def test_the_lock_names_only_the_public_index():
    hosts = set(re.findall(r"://([^/]+)", (ROOT / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}
