"""Ctrl-C while the mock holds the driver's compiler, which it does until the test lets go."""

import signal

import pytest

pytestmark = pytest.mark.vulkan

INTERRUPT_ONCE_HELD = """
    import signal, threading, time
    from gpusort._devices.listing import find_device
    from gpusort._devices.vulkan import OpenDevice

    def interrupt():
        while not mock.held:
            time.sleep(0.001)
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    device = open_with_small_tiles()
"""


@pytest.mark.parametrize("stage", ["holds_compilers", "holds_first_dispatches"])
@pytest.mark.parametrize("a", ["shuffled(3, 1000)", "gpusort.to_device(shuffled(3, 10))"])
def test_the_call_ends_and_the_next_one_works(run_posing, stage, a):
    code = f"""{INTERRUPT_ONCE_HELD}
    a = {a}
    mock.{stage} = 1
    try:
        gpusort.sort(a, out=a, device="vulkan")
    except KeyboardInterrupt:
        print(device.usage().pipelines)
    mock.{stage} = 0
    check_sort(3, 1000)
    """
    assert run_posing({}, code) == "0"


def test_a_device_may_close_and_the_process_exit_meanwhile(run_posing):
    code = f"""{INTERRUPT_ONCE_HELD}
    try:
        gpusort.sort(shuffled(10), device=OpenDevice(find_device("vulkan")))
    except KeyboardInterrupt:
        print("interrupted")
    mock.holds_compilers = 0
    """
    assert run_posing({"holds_compilers": 1}, code) == "interrupted"


def test_an_uncaught_ctrl_c_does_not_wait_for_the_compiler(run_posing):
    code = f"{INTERRUPT_ONCE_HELD}    check_sort(10)"
    assert "KeyboardInterrupt" in run_posing({"holds_compilers": 1}, code, status=-signal.SIGINT)
