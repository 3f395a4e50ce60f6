"""The `wavelane_device` fixture, which runs a test once on each device."""

import pytest

from .device import device_for
from .errors import DeviceError


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--wavelane-devices", metavar="A,B", help="in place of cpu, check and, if there is one, gpu")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "wavelane_device" in metafunc.fixturenames:
        names = metafunc.config.getoption("wavelane_devices") or "cpu,check,gpu"
        metafunc.parametrize("wavelane_device", names.split(","), indirect=True)


@pytest.fixture
def wavelane_device(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> str:
    """The device's name. It is also the default device while the test runs."""
    name: str = request.param
    try:
        device_for(name)
    except DeviceError as error:
        if request.config.getoption("wavelane_devices"):
            raise
        pytest.skip(str(error))
    monkeypatch.setenv("WAVELANE_DEVICE", name)
    return name
