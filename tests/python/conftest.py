import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))
os.environ["WAVELANE_CACHE"] = ""
os.environ.pop("WAVELANE_DEVICE", None)


def pytest_addoption(pluginmanager):
    # An installed package registers the plugin itself; the build tree cannot.
    if not pluginmanager.has_plugin("wavelane"):
        pluginmanager.import_plugin("wavelane.pytest_plugin")
