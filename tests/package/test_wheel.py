"""The package as a user gets it: built from the source distribution, and installed elsewhere."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

import extensa

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
LAYERS = ["kg", "embeddings", "reasoning", "ontologies"]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, so that building leaves nothing in it."""
    folder = tmp_path_factory.mktemp("source")
    for name in ["extensa", *LAYERS]:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=ignored)
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    (path,) = source.glob("dist/*.whl")
    return path


def test_the_wheel_holds_every_file_and_only_under_our_name(source, wheel):
    expected = {
        ("" if name == "extensa" else "extensa/") + path.relative_to(source).as_posix()
        for name in ["extensa", *LAYERS]
        for path in (source / name).rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert wheel.name.startswith(f"extensa-{extensa.__version__}-")


def test_the_installed_demo_runs_beside_the_users_own_modules(wheel, demo_folder, tmp_path):
    environment, work = tmp_path / "environment", tmp_path / "work"
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # A path file lends the dependencies, without running the hook of the editable install.
    (site,) = environment.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    work.mkdir()
    for name in LAYERS:
        (work / f"{name}.py").write_text("raise RuntimeError('this module belongs to the user')")

    assert "Missing types" in run(environment / "bin" / "extensa", "demo", cwd=work)

    for name in ["memberships.tsv", "hierarchy.owl", "manifest.json"]:
        assert (work / "demo" / name).read_bytes() == (demo_folder / name).read_bytes()
    code = "import extensa; print(extensa.load('demo'), extensa.kg.__file__)"
    assert str(site) in run(python, "-c", code, cwd=work)
