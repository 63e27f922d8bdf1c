"""The `jq` command line, on top of the real libjq."""

import json
import re
from typing import Any

from deadgate.expressions.unknowns import is_known
from deadgate.shell.host import Call, Host, Reply
from deadgate.shell.options import UnmodelledUse, parse_options
from deadgate.shell.utilities import is_readable

_LONG = {
    "exit-status": "e",
    "raw-output": "r",
    "compact-output": "c",
    "color-output": "C",
    "monochrome-output": "M",
    "null-input": "n",
    "slurp": "s",
    "join-output": "j",
    "sort-keys": "S",
    "raw-input": "R",
}
_REFUSED = re.compile(r"(?<![\w.$\"])(?:import|include|modulemeta|get_search_list|inputs?|input_filename|halt|now)\b")
_VARIABLE = re.compile(r"(?:\benv|\$ENV)\s*(?:\.|\[\")(\w+)")
_EVERY_VARIABLE = re.compile(r"(?<![\w.$])(?:env|\$ENV)\b(?!\s*(?:\.\w|\[\"|:))")
_HALT = re.compile(r'"deadgate-halt": ?(\d+)')
# The step's variables stand in for the real environment; and the binding does not pass on what `halt_error` exits with.
_PRELUDE = (
    'def env: $__env; def halt_error($code): error({"deadgate-halt": $code}); def halt_error: halt_error(5); '
    "$__env as $ENV | "
)


def jq(host: Host, call: Call) -> Reply:
    words = [host.world.resolve(word) for word in call.argv[1:]]
    if not host.judges_results or not all(map(is_readable, words)):
        raise UnmodelledUse("jq is given unknown text")
    try:
        variables, words = _named_arguments(words)
    except (ValueError, RecursionError):
        return Reply(2)
    flags, operands = parse_options(words, "ercCMnsjSR", _LONG)
    source, *files = operands or ["."]
    text = "null" if "n" in flags else host.world.resolve("".join(map(host.read, files)) if files else call.stdin)
    variables["__env"] = {
        name: value for name in _VARIABLE.findall(source) if (value := call.environ(name)) is not None
    }
    everything = [text, *variables["__env"].values()]
    reads_unknown = "outputs" in source and not is_known("".join([*everything, *words]))
    code = re.sub(r'"[^"\\]*"', '""', source)
    if reads_unknown or not all(map(is_readable, everything)) or _REFUSED.search(code) or _EVERY_VARIABLE.search(code):
        raise UnmodelledUse("jq is given unknown text")
    if source.strip() == "." and not call.captured and "e" not in flags and _is_json(text):
        return Reply(0, text)  # only shown in the log, which is not worth starting the worker for
    if "R" in flags:
        text = json.dumps(text) if "s" in flags else "\n".join(map(json.dumps, text.splitlines()))
    from deadgate.shell.jq_process import run_filter

    host.spend(50)
    slurp = "s" in flags and not flags.keys() & {"R", "n"}
    results, failure = run_filter(f"{_PRELUDE}({source}\n)", json.dumps(variables), text, slurp)
    output = "".join([_shown(result, flags) for result in results])
    return Reply(_status(results, failure, "e" in flags), output)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _named_arguments(words: list[str]) -> tuple[dict[str, Any], list[str]]:
    variables = {}
    rest = []
    while words:
        if words[0] in ("--arg", "--argjson"):
            flag, name, value, *words = words
            variables[name] = value if flag == "--arg" else json.loads(value)
        else:
            rest.append(words.pop(0))
    return variables, rest


def _shown(result: Any, flags: dict[str, str]) -> str:
    ending = "" if "j" in flags else "\n"
    if isinstance(result, str) and ("r" in flags or "j" in flags):
        return result + ending
    layout: dict[str, Any] = {"separators": (",", ":")} if "c" in flags else {"indent": 2}
    return json.dumps(result, ensure_ascii=False, sort_keys="S" in flags, **layout) + ending


def _status(results: list[Any], failure: list[str] | None, exit_status: bool) -> int:
    if failure:
        stage, message = failure
        if halted := _HALT.search(message):
            return int(halted[1])
        if stage == "compile":
            raise UnmodelledUse("the jq filter may be for another version of jq")
        return 2 if message.startswith("parse error") else 5
    if not exit_status:
        return 0
    return 4 if not results else int(results[-1] is None or results[-1] is False)
