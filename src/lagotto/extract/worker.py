"""The process that opens files, run as a script so that it loads nothing but one parser.

Its argument is a script that defines `answer(data, layout)` and `MAX_STEP_SECONDS`. It reads a line
with a length and a flag, then a file, and answers with lines of JSON, of which the last has the key
`problem`. A file that takes too long or too much memory ends this process, and what it had sent by
then still counts.
"""

import contextlib
import faulthandler
import json
import runpy
import signal
import sys

MAX_MEMORY = 768 * 2**20


def limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):  # A lower limit may be in force.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limit_memory()
    parser = runpy.run_path(sys.argv[1])
    while request := sys.stdin.buffer.readline():
        length, layout = map(int, request.split())
        data = sys.stdin.buffer.read(length)
        # This watchdog ends the process even while it is inside native code.
        faulthandler.dump_traceback_later(parser["MAX_STEP_SECONDS"], exit=True)
        for message in parser["answer"](data, bool(layout)):
            print(json.dumps(message), flush=True)
            faulthandler.dump_traceback_later(parser["MAX_STEP_SECONDS"], exit=True)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
