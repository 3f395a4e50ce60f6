"""Living in a program's process: its threads, forks, signals, stacks and locale. Most tests start a process."""

import gc
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wavelane as wl

SOURCE = """
globallycoherent RWStructuredBuffer<uint> started, go;
[numthreads(1, 1, 1)] void wait() {
  uint seen;
  InterlockedExchange(started[0], 1, seen);
  do InterlockedCompareExchange(go[0], 2, 2, seen); while (seen == 0);
}

RWStructuredBuffer<uint> v;
[numthreads(64, 1, 1)] void add(uint i : SV_DispatchThreadID) { v[i] += 1; }
[numthreads(1, 1, 1)] void say() { printf("%.1f", 0.5 + v[0]); }
"""

PRELUDE = f"""
import itertools, multiprocessing, os, signal, sys, threading, time
import numpy as np
import wavelane as wl

SOURCE = {SOURCE!r}
device = sys.argv[1]
program = wl.compile(source=SOURCE, device=wl.Device(device, step_limit=2**63))
started, go = np.zeros(1, np.uint32), np.zeros(1, np.uint32)
signal.signal(signal.SIGINT, signal.default_int_handler)

def wait():
    program.wait(started=started, go=go)

def await_start():
    while not started[0]:
        time.sleep(0.001)

def meanwhile(action):
    threading.Thread(target=lambda: (await_start(), action())).start()

def interrupt():
    os.kill(os.getpid(), signal.SIGINT)

def added(count):
    v = np.zeros(count, np.uint32)
    program.add(v=v)
    return int(v.sum())
"""

on_the_host = pytest.mark.parametrize("device", ["cpu", "check"])


def run(script, device="cpu", **environment):
    """What the script prints, after it has ended well."""
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(script), device]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@on_the_host
def test_a_timeout_belongs_to_its_call(device):
    program = wl.compile(source=SOURCE, device=wl.Device(device, step_limit=2**63))
    add = program.add
    started, go, v = np.zeros((3, 1), np.uint32)
    doomed = wl.Buffer(shape=1, device=program.device)
    with ThreadPoolExecutor(1) as pool:
        patient = pool.submit(program.wait, started=started, go=go)
        while not started[0]:
            threading.Event().wait(0.001)
        with pytest.raises(wl.Cancelled):
            add(v=v, timeout=0.02)
        # None of this may wait for the device.
        del doomed
        gc.collect()
        assert program.device.name == device
        go[0] = 1
        patient.result()
    assert v[0] == 0


def test_ctrl_c_stops_the_main_threads_call_alone():
    script = """
        buffer = wl.Buffer(shape=1, device=program.device)
        program.add
        other = threading.Thread(target=lambda: print(wait() or "finished"))
        other.start()
        await_start()
        for call in (lambda: added(1), buffer.numpy, program.device.finish):
            try:
                threading.Timer(0.05, interrupt).start()
                call()
            except KeyboardInterrupt:
                print("interrupted")
        go[0] = 1
    """
    assert run(script).split() == ["interrupted"] * 3 + ["finished"]


def test_an_ignored_ctrl_c_stops_nothing():
    script = """
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        meanwhile(lambda: (interrupt(), interrupt(), time.sleep(0.05), go.fill(1)))
        wait()
    """
    run(script)


def test_many_ctrl_cs_do_not_end_the_process():
    script = """
        meanwhile(lambda: [signal.pthread_kill(threading.get_ident(), signal.SIGINT) for _ in range(3)])
        sys.setswitchinterval(10)
        try:
            wait()
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(script) == "interrupted"


@pytest.mark.parametrize("name", ["SIGINT", "SIGALRM"])
def test_a_handler_stops_a_call_only_by_raising(name):
    script = f"""
        def raise_it(*_):
            raise TimeoutError

        for handler in (lambda *_: go.fill(1), raise_it):
            started[0] = go[0] = 0
            signal.signal(signal.{name}, handler)
            meanwhile(lambda: os.kill(os.getpid(), signal.{name}))
            try:
                print(wait() or "finished")
            except TimeoutError:
                print("raised")
        program.say(v=go)
    """
    assert run(script).split() == ["finished", "raised", "0.5"]


@on_the_host
def test_a_pool_forks_while_another_thread_is_in_a_call(device):
    script = """
        added(1 << 14)
        threading.Thread(target=wait).start()
        await_start()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(added, [1, 1 << 14]))
        go[0] = 1
    """
    assert run(script, device) == "[1, 16384]"


def test_ctrl_c_works_in_the_child_of_any_thread():
    script = """
        def fork():
            if os.fork() == 0:
                started[0] = 0
                meanwhile(interrupt)
                try:
                    wait()
                except KeyboardInterrupt:
                    os._exit(7)
            print(os.waitstatus_to_exitcode(os.wait()[1]))
            go[0] = 1

        meanwhile(fork)
        wait()
    """
    assert run(script) == "7"


def test_a_forked_gpu_is_an_error():
    script = """
        added(1)
        if os.fork() == 0:
            try:
                added(1)
            except wl.DeviceError as error:
                print(error)
        else:
            assert os.wait()[1] == 0 and added(3) == 3
    """
    assert "fork" in run(script, "gpu")


@pytest.mark.parametrize(
    "step",
    [
        "added(1 << 12)",
        "wl.Buffer(go, device=program.device).numpy()",
        "program.device.time(lambda: time.sleep(0.001))",
        "wl.compile(source=SOURCE.replace('+= 1', f'+= {turn}'), device=program.device).add(v=go)",
    ],
    ids=["call", "buffer", "time", "compile"],
)
def test_a_daemon_thread_may_be_anywhere_at_exit(wavelane_device, step):
    script = f"""
        def loop():
            for turn in itertools.count():
                {step}
                started[0] = 1

        threading.Thread(target=loop, daemon=True).start()
        await_start()
    """
    run(script, wavelane_device)


@on_the_host
def test_an_endless_daemon_thread_does_not_delay_the_exit(device):
    script = """
        buffer = wl.Buffer(shape=1, device=program.device)
        threading.Thread(target=wait, daemon=True).start()
        await_start()
    """
    run(script, device)


def test_a_small_stack_serves_for_a_deep_shader(wavelane_device):
    script = """
        def deep():
            source = SOURCE.replace("+= 1", "= " + "(" * 400 + "i" + " + 1)" * 400)
            wl.compile(source=source, device=device).add(v=go)
            wl.Texture(np.zeros((2, 2, 4), np.uint8), device=device)._repr_png_()
            print(go[0])

        threading.stack_size(128 << 10)
        threading.Thread(target=deep).start()
    """
    assert run(script, wavelane_device) == "400"


def test_a_locale_with_a_decimal_comma_and_a_dotless_i(wavelane_device, tmp_path):
    if subprocess.run(
        f"localedef -i tr_TR -f UTF-8 {tmp_path}/tr_TR.UTF-8", shell=True, capture_output=True
    ).returncode:
        pytest.skip("the package `locales` is not installed")
    script = """
        import locale
        locale.setlocale(locale.LC_ALL, "tr_TR.UTF-8")
        wl.compile(source=SOURCE.replace("SV_DispatchThreadID", "sv_dispatchthreadid"), device=device).say(v=go)
        wl.Texture(size=(1, 1), format="r32_uint", device=device)
        print("", locale.str(0.5))
    """
    assert run(script, wavelane_device, LOCPATH=str(tmp_path)) == "0.5 0,5"
