"""A Holoscan application that needs no GPU: lanes of a camera, a detector and a planner."""

import argparse
import time

from holoscan.conditions import CountCondition
from holoscan.core import Application, DataFlowMetric, Operator, Tracker
from holoscan.schedulers import EventBasedScheduler, GreedyScheduler


class Stage(Operator):
    """Takes a message if it has an input, works for a time, and sends one if it has an output."""

    def __init__(self, fragment, *conditions, name, ports, seconds):
        self.ports, self.seconds = ports, seconds
        super().__init__(fragment, *conditions, name=name)

    def setup(self, spec):
        if "in" in self.ports:
            spec.input("in")
        if "out" in self.ports:
            spec.output("out")

    def compute(self, op_input, op_output, context):
        message = op_input.receive("in") if "in" in self.ports else "frame"
        if self.seconds:
            time.sleep(self.seconds)
        if "out" in self.ports:
            op_output.emit(message, "out")


class Lanes(Application):
    def __init__(self, lanes, ticks, seconds):
        super().__init__()
        self.lanes, self.ticks, self.seconds = lanes, ticks, seconds

    def compose(self):
        for lane in range(self.lanes):
            frames = CountCondition(self, self.ticks)
            camera = Stage(self, frames, name=f"camera_{lane}", ports=["out"], seconds=0)
            detect = Stage(self, name=f"detect_{lane}", ports=["in", "out"], seconds=self.seconds)
            plan = Stage(self, name=f"plan_{lane}", ports=["in"], seconds=0)
            self.add_flow(camera, detect)
            self.add_flow(detect, plan)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanes", type=int)
    parser.add_argument("ticks", type=int)
    parser.add_argument("--track", action="store_true", help="put frame ids into names")
    parser.add_argument("--greedy", action="store_true", help="poll the same way in every run")
    parser.add_argument("--idle", action="store_true", help="do no work, and print the time of the run")
    options = parser.parse_args()

    application = Lanes(options.lanes, options.ticks, 0 if options.idle else 0.002)
    if options.greedy:
        application.scheduler(GreedyScheduler(application))
    else:
        application.scheduler(EventBasedScheduler(application, worker_thread_number=2))
    if not options.track:
        began_ns = time.monotonic_ns()
        application.run()
        if options.idle:
            print("run_ns", time.monotonic_ns() - began_ns)
        return
    with Tracker(application, num_start_messages_to_skip=0, num_last_messages_to_discard=0) as tracker:
        application.run()
        path = next(path for path in tracker.get_path_strings() if path.startswith("camera_0"))
        print("max_ns", round(tracker.get_metric(path, DataFlowMetric.MAX_E2E_LATENCY) * 1e6))


if __name__ == "__main__":
    main()
