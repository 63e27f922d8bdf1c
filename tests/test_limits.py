"""Work at a stated limit is done, and work one step past it is owned up to."""

from shlex import quote

import pytest
from shells import modelled
from support import CHECKOUT, composite, gate, job, step, verdict, workflow, write

from deadgate import limits
from deadgate.catalog.catalog import built_in
from deadgate.catalog.roles import Role
from deadgate.shell.outline import tools_in


def actions(count, last):
    """A chain of actions that hands the input `a` down to the last one."""
    chain = [{"uses": f"./a{number}", "with": {"a": "${{ inputs.a }}"}} for number in range(1, count)]
    return {f"a{number}/action.yml": composite(each, inputs={"a": {}}) for number, each in enumerate([*chain, last])}


def test_a_gate_is_followed_through_as_many_actions_as_are_allowed():
    jobs = workflow(
        test=job("pytest"), gate=gate(["test"], CHECKOUT, step(uses="./a0", with_={"a": "${{ needs.test.result }}"}))
    )
    assert verdict(jobs, actions(limits.CALL_DEPTH, "test ${{ inputs.a }} = success")) == ""
    assert verdict(jobs, actions(limits.CALL_DEPTH, "test ${{ inputs.a }} != failure")) == "warning gate-ignores-cancel"


@pytest.mark.parametrize(("more", "expected"), [(0, (4, "")), (1, None)])
def test_scripts_that_call_scripts(tmp_path, more, expected):
    count = limits.SCRIPT_NESTING + more
    write(tmp_path, {f"{number}.sh": f"./{number + 1}.sh" for number in range(1, count)} | {f"{count}.sh": "exit 4"})
    assert modelled("./1.sh", root=tmp_path) == expected


@pytest.mark.parametrize(("count", "roles"), [(2, [Role.VERDICT]), (3, [])])
def test_scripts_that_are_written_inside_scripts(monkeypatch, count, roles):
    monkeypatch.setattr("deadgate.limits.SCRIPT_NESTING", 3)
    script = "pytest"
    for _ in range(count):
        script = f"sh -c {quote(script)}"
    assert [tool.role for tool in tools_in("bash", script, built_in())] == roles


@pytest.mark.parametrize(("more", "expected"), [("", (0, "")), ("a", None)])
def test_the_longest_value(monkeypatch, more, expected):
    monkeypatch.setattr("deadgate.limits.VALUE_LENGTH", 2048)
    assert modelled(f"a={more}$HALF$HALF", env={"HALF": "a" * 1024}) == expected


@pytest.mark.parametrize(("added", "known"), [(0, True), (1, False)])
def test_the_largest_number(added, known):
    assert (modelled(f"[ $((({2**31} * {2**31} - 1 + {2**31} * {2**31} + {added}) > 0)) = 1 ]") is not None) == known
