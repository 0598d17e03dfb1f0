"""Each kind of call in NVIDIA's package `nvtx`, from two threads."""

import threading

import nvtx


@nvtx.annotate("frame", domain="camera")
def frame():
    with nvtx.annotate("detect", domain="camera", category="vision"):
        nvtx.mark("found")


def work():
    for _ in range(50):
        flight = nvtx.start_range("flight")
        frame()
        nvtx.end_range(flight)


thread = threading.Thread(target=work)
thread.start()
work()
thread.join()
