import os
import socket
import subprocess
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._workers import environments
from lrparity._workers.environments import built
from lrparity._workers.errors import NotOnThisMachine, SetupError
from lrparity._workers.index import isolated_variables
from lrparity._workers.requirements import wanted
from lrparity_adapters import registry
from lrparity_adapters.downloads import DOWNLOADS, Download
from lrparity_adapters.kit.adapter import Environment
from lrparity_adapters.kit.call import InputError

_PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
EXTRAS = _PROJECT["optional-dependencies"]


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("LRPARITY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def write_wheel(folder, answer, version="1.0"):
    path, info = folder / f"fake-{version}-py3-none-any.whl", f"fake-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("fake.py", f"print({answer})")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: fake\nVersion: {version}\n"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    return str(path)


def answer(interpreter):
    return subprocess.check_output([interpreter.python, "-I", "-c", "import fake"], text=True)


def test_two_runs_share_one_build_and_a_rebuilt_wheel_is_never_stale(fake, tmp_path):
    wheel, said = write_wheel(tmp_path, 1), []
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: built(fake, said.append, [wheel]), range(2))
    assert first == second
    assert sum(line.startswith("Building the environment") for line in said) == 1
    rebuilt = built(fake, said.append, [write_wheel(tmp_path, 2)])
    assert (answer(first), answer(rebuilt)) == ("1\n", "2\n")
    assert first.wheels.keys() == rebuilt.wheels.keys()
    assert first.wheels != rebuilt.wheels


def test_a_framework_is_byte_compiled_by_its_first_import(fake, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    python = built(fake, print, [write_wheel(tmp_path, 1)]).python
    subprocess.run([python, "-c", "import fake"], env=isolated_variables(), check=True)
    assert list((tmp_path / "cache").rglob("fake.*.pyc"))


def test_a_failed_build_gives_the_cause_and_is_not_cached(fake, tmp_path):
    (tmp_path / "fake-1.0-py3-none-any.whl").write_text("not a wheel")
    with pytest.raises(SetupError, match="invalid"):
        built(fake, print, [str(tmp_path / "fake-1.0-py3-none-any.whl")])
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]


def test_a_missing_python_comes_with_the_cure(fake):
    with pytest.raises(SetupError, match=r"pyenv install 1\.4"):
        built(replace(fake, environment=Environment("fake", (), pythons=("1.4",))), print)


def test_no_wheel_is_not_blamed_on_the_network_and_no_network_not_on_the_machine(fake, monkeypatch):
    with pytest.raises(NotOnThisMachine, match=r"no fake==1\.0 for Python 3\.\d+ on .* --python"):
        built(fake, print)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "")
        monkeypatch.setenv("PIP_RETRIES", "1")
        with pytest.raises(SetupError, match="Check the network") as raised:
            built(fake, print)
    assert not isinstance(raised.value, NotOnThisMachine)


@pytest.mark.parametrize(
    ("offered", "gpu", "build", "size"),
    [
        (["1.0", "1.0+cpu", "1.0+cu128"], False, "1.0+cpu", "70 MB"),
        (["1.0"], False, "1.0", "3.0 GB"),
        (["1.0", "1.0+cpu"], True, "1.0", "3.0 GB"),
    ],
)
@pytest.mark.slow
def test_the_cpu_build_is_taken_unless_the_gpu_is_asked_for(
    fake, tmp_path, monkeypatch, offered, gpu, build, size
):
    for version in offered:
        write_wheel(tmp_path, repr(version), version)
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setitem(DOWNLOADS, "fake", Download(3000, "fake=={}+cpu", 70, "Look elsewhere."))
    monkeypatch.setattr(environments.shutil, "which", lambda program: program)
    said = []
    assert answer(built(fake, said.append, gpu=gpu)).strip() == build
    assert said[0].endswith(f"fetches up to about {size}")
    assert ("Look elsewhere." in said[1]) == (offered == ["1.0"])


def test_envs_lists_and_removes_only_what_lrparity_built(cli, fake, tmp_path):
    assert cli("envs").stdout.startswith("No environments in ")
    folder = built(fake, print, [write_wheel(tmp_path, 1)]).kept.folder
    (stranger := folder.with_name("fake-0123456789ab")).mkdir()
    heading, line = cli("envs").stdout.splitlines()
    assert heading.startswith("1 environment in ")
    assert line.startswith(folder.name)
    assert "fake-1.0-py3-none-any.whl" in line
    typo = cli("envs", "--remove", "fake", "--remove", "fakes")
    assert (typo.exit_code, "fake" in typo.stderr, folder.exists()) == (2, True, True)
    assert cli("envs", "--remove", "fake").stdout.startswith(f"Removed {folder.name}")
    assert (folder.exists(), stranger.exists()) == (False, True)


def test_a_changed_source_folder_is_installed_anew(fake, tmp_path):
    (tmp_path / "setup.py").write_text("1")
    before = wanted(fake, [str(tmp_path)], gpu=False).identity
    (tmp_path / "setup.py").write_text("2")
    assert wanted(fake, [str(tmp_path)], gpu=False).identity != before


def test_a_requirement_replaces_its_pin_and_keeps_the_constraints():
    mindspore = registry.load("mindspore")
    assert sorted(wanted(mindspore, ["MindSpore==2.7.0"], False).together) == [
        "MindSpore==2.7.0",
        "numpy<2",
    ]
    assert sorted(wanted(mindspore, ["mindspore-dev"], False).together) == [
        "mindspore-dev",
        "numpy<2",
    ]


@pytest.mark.parametrize("text", ["--index-url=x", "fake=1.0", ""])
def test_what_is_no_requirement_is_refused(fake, text):
    with pytest.raises(InputError, match="not a requirement"):
        wanted(fake, [text], gpu=False)


def test_a_folder_with_the_name_of_the_release_is_ambiguous(fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("fake", "fork"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "setup.py").touch()
    assert wanted(fake, ["fork"], gpu=False).together == [str(tmp_path / "fork")]
    with pytest.raises(InputError, match=r"both a release and a folder here; .* \./fake"):
        wanted(fake, ["fake"], gpu=False)


@pytest.mark.parametrize("name", EXTRAS)
def test_each_extra_of_the_package_is_the_pins_of_its_adapter(name):
    def spelt_out(extra):
        for pin in EXTRAS[extra]:
            yield from spelt_out(pin[9:-1]) if pin.startswith("lrparity[") else [pin]

    assert sorted(spelt_out(name)) == sorted(registry.load(name).environment.pins)
