"""Runs jq filters for deadgate.shell.jq_process, one JSON request a line. It starts with an empty environment."""

import faulthandler
import json
import sys


def serve(memory_limit: int, seconds: float) -> None:
    import jq

    if sys.platform != "win32":
        import contextlib
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS refuses; the time limit still holds
            resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
    programs = {}
    for line in sys.stdin:
        source, variables, text, slurp = json.loads(line)
        results: list[object] = []
        stage = "compile"
        faulthandler.dump_traceback_later(seconds, exit=True)  # its thread needs no GIL, which libjq holds
        try:
            key = (source, json.dumps(variables))
            if key not in programs:
                programs[key] = jq.compile(source, args=variables)
            stage = "run"
            for result in programs[key].input_text(text, slurp=slurp):
                results.append(result)  # not a comprehension: results before an error count
            failure = None
        except ValueError as error:
            failure = [stage, str(error)]
        reply = json.dumps([results, failure])
        faulthandler.cancel_dump_traceback_later()
        print(reply, flush=True)


if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[3])
    serve(int(sys.argv[1]), float(sys.argv[2]))
