import sys
import types

import pytest


@pytest.fixture
def package(tmp_path, monkeypatch):
    module = types.ModuleType("bro_probe")
    module.__path__ = [str(tmp_path)]
    monkeypatch.setitem(sys.modules, "bro_probe", module)
    return "bro_probe"
