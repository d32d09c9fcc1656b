"""Ctrl-C while the mock poses as a device that never answers."""

import pytest

pytestmark = pytest.mark.vulkan


@pytest.mark.parametrize(
    "call",
    [
        "gpusort.sort(resident, out=resident)",
        "gpusort.to_device(shuffled(10**6))",  # The pool's threads wait too.
    ],
)
def test_the_wait_ends_and_the_device_serves_again_once_it_answers(run_posing, call):
    code = f"""
        import signal, threading, time
        from pytest import raises

        def interrupt():
            while not mock.held:
                time.sleep(0.001)
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        device = open_with_small_tiles(map_memory=0)
        kept = gpusort.full(5, 7)
        resident = gpusort.to_device(shuffled(3, 100))
        {call}
        mock.never_answers, mock.held = 1, 0
        threading.Thread(target=interrupt).start()
        with raises(KeyboardInterrupt):
            {call}

        # The device may still be using any of its memory.
        with raises(gpusort.DeviceError, match="has not finished"):
            kept.numpy()
        before = device.usage()
        gpusort.release_memory()
        assert vars(device.usage()) | {{"peak_bytes": 0}} == vars(before) | {{"peak_bytes": 0}}

        mock.never_answers = 0
        check_sort(3, 100)
        assert (kept.numpy() == 7).all()
        gpusort.release_memory()
        print(device.usage().pooled_bytes)
    """
    assert run_posing({}, code) == "0"
