"""Runs `fairtable` on a wall clock that is 30 days ahead while the working directory has a file named `jump`."""

import os
import runpy
import time

JUMP_NS = 30 * 86400 * 10**9

if __name__ == "__main__":
    right_ns = time.time_ns
    time.time_ns = lambda: right_ns() + JUMP_NS * os.path.exists("jump")
    time.time = lambda: time.time_ns() / 1e9
    runpy.run_module("fairtable_server", run_name="__main__")
