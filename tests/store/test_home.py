"""Where the store and the config are. macOS is simulated, with each kind of platformdirs."""

import os
import sys
from pathlib import Path

import platformdirs
import pytest

from segue import config
from segue.store.home import Home

LIBRARY = "Library/Application Support/segue"


@pytest.fixture(params=["follows XDG", "ignores XDG"])
def mac(request, monkeypatch):
    def place(variable):
        def find(name):
            if request.param == "follows XDG" and variable in os.environ:
                return Path(os.environ[variable], name)
            return Path.home() / LIBRARY

        return find

    monkeypatch.delenv("SEGUE_HOME")
    monkeypatch.setattr(sys, "platform", "darwin")
    for kind in ("dir", "path"):
        monkeypatch.setattr(platformdirs, f"user_state_{kind}", place("XDG_STATE_HOME"))
        monkeypatch.setattr(platformdirs, f"user_config_{kind}", place("XDG_CONFIG_HOME"))
    return Path.home()


def put_config(folder):
    folder.mkdir(parents=True)
    (folder / "config.toml").write_text("patience = 7\n")


@pytest.mark.parametrize("place", [LIBRARY, "xdg/segue", ".local/state/segue"])
def test_a_store_on_a_simulated_mac_is_found(mac, monkeypatch, place):
    monkeypatch.setenv("XDG_STATE_HOME", str(mac / "xdg"))
    put_config(mac / LIBRARY)
    Home(mac / place).prepare()
    assert Home.locate().root == str(mac / place)


def test_a_new_store_on_a_simulated_mac_is_found_again_without_the_variable(mac, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(mac / "xdg"))
    Home.locate().prepare()
    monkeypatch.delenv("XDG_STATE_HOME")
    assert Home.locate().check()


@pytest.mark.parametrize("place", [LIBRARY, "xdg/segue", ".config/segue"])
def test_a_config_on_a_simulated_mac_is_found(mac, monkeypatch, project, place):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(mac / "xdg"))
    put_config(mac / place)
    assert config.load(str(mac / "elsewhere"), str(project)).patience == 7


def test_linux_follows_the_variable(monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("not Linux")
    monkeypatch.delenv("SEGUE_HOME")
    assert Home.locate().root == str(Path.home() / ".local/state/segue")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert Home.locate().root == str(tmp_path / "segue")
