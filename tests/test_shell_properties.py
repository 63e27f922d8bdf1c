"""Wherever the interpreter gives an exit status, it is the one that a real shell gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shells import modelled, real

SIMPLE = [
    *["ok", "bad", "say >/dev/null", "cry >/dev/null", "true", "false", ":", "exit 4", "exit", 'exit "${rc:-0}"'],
    *["set +e", "set -e", "rc=$?", "x=$(bad)", "x=$(say)", "export x=$(cry)", 'echo "$(bad)" >/dev/null', "x=`bad`"],
    *['[ "$x" = word ]', '[ -z "$x" ]', '[ "${rc:-0}" -ne 0 ]', "[ $? -eq 0 ]", "test $x = word", "n=$((n + 1))"],
    *["trap ok EXIT", "trap bad EXIT", "trap 'exit 0' EXIT", "trap 'exit $?' EXIT", "wait", "f", "eval bad"],
    *["{ bad & wait $!; }", "{ bad & wait; }", "{ bad & a=$!; ok & wait $a $!; }", "x=1 bad", "exec bad"],
]
BASH_ONLY = [
    *["set -o pipefail", "set +o pipefail", 'exit "${PIPESTATUS[0]}"', "rc=${PIPESTATUS[0]}", "[[ $x == w* ]]"],
    *["((n++))", "((rc > 1))", "trap 'exit 9' ERR", "trap 'rc=7' ERR", "shopt -s inherit_errexit", "declare x=$(bad)"],
]
FORMS = [
    *["{a}\n{b}", "{a}; {b}", "{a} && {b}", "{a} || {b}", "{a} && {b} || {c}", "{{ {a}; }}", "( {a} )", "! {{ {a}; }}"],
    *[
        "{{ {a}; }} | cat",
        "{{ {a}; }} | {{ cat; {b}; }} >/dev/null",
        "! bad | {{ {a}; }}",
        "x=$( {a} )",
        'echo "$( {a} )"',
    ],
    *["if {a}; then {b}; fi", "if {a}; then {b}; else {c}; fi", "if ! ( {a} ); then {b}; elif {c}; then ok; fi"],
    *["for i in 1 2; do {a}; done", "for i in 1 2 3; do {a} && break; {b}; done", "while {a}; do {b}; break; done"],
    *["g() {{ {a}; }}; g", "h() {{ {a}; return; }}; h || {b}", "k() {{ local x=$(bad); {a}; }}; k"],
    *["case $x in word) {a};; *) {b};; esac", "say | while read -r w; do {a}; done", "{a} >/dev/null && {b}"],
]


def random_script(random, commands):
    def statement(depth):
        if not depth or random.random() < 0.35:
            return random.choice(commands)
        return random.choice(FORMS).format(a=statement(depth - 1), b=statement(depth - 1), c=statement(depth - 1))

    return "f() { bad; ok; }\n" + "".join(statement(2) + "\n" for _ in range(random.randint(1, 3)))


def scripts(commands):
    return st.randoms(use_true_random=True).map(lambda random: random_script(random, commands))


def assert_agrees(script, shell, stubs, env=None):
    ours = modelled(script, shell, env)
    assert ours is None or ours.status == real(script, shell, stubs, env).status, script


@pytest.mark.parametrize("shell", ["bash -e {0}", "bash -eo pipefail {0}", "bash {0}"])
@given(script=scripts(SIMPLE + BASH_ONLY))
def test_statuses_agree_with_bash(stubs, shell, script):
    assert_agrees(script, shell, stubs)


@pytest.mark.parametrize("shell", ["dash -e {0}", "dash {0}"])
@given(script=scripts([*SIMPLE, "[[ a == a ]]", "[ a == a ]"]))
def test_statuses_agree_with_dash(stubs, shell, script):
    assert_agrees(script, shell, stubs)


GATE_TESTS = [
    '[ "$A" = {r} ]',
    "[ $A != {r} ]",
    '[ "$A" = {r} -o "$B" = {s} ]',
    '[ ! "$A" = {r} -a -n "$B" ]',
    "test $E = {r}",
    '[[ "$A" == {r} && $B != {s} ]]',
    "[[ ! ($A == {r} || $B == {s}) ]]",
    "[[ $ALL == *{r}* ]]",
    '[[ $ALL == "*{r}*" ]]',
    "[[ $A =~ ^({r}|{s})$ ]]",
    '[[ $ALL =~ "{r}" ]]',
    "[[ $A == @({r}|{s}) ]]",
    '[[ -z "${{ALL//{r}/}}" ]]',
    'echo "$ALL" | grep -q {r}',
    'grep -qvE "{r}|{s}" <<< "$A"',
    "echo $ALL | tr ' ' '\\n' | grep -qvx {r}",
    'echo "$JSON" | grep -q \'"result": "{r}"\'',
    'grep -q "{r}\\|{s}" <<< "$JSON"',
    '[ "${{ALL%% *}}" = {r} ]',
    '[ "$(echo "$JSON" | grep -c {r})" -gt 0 ]',
    "[ \"$(printf '%s\\n' $ALL | sort -u)\" = {r} ]",
    "[ ${{#A}} -eq 7 ]",
    'jq -e \'all(.result == "{r}")\' <<< "$JSON"',
    'jq \'any(.result == "{r}")\' <<< "$JSON"',
    '[ "${{B:0:4}}" = fail ]',
    '"$(jq \'map(.result) | index("{r}") == null\' <<< "$JSON")"',
    'echo "$JSON" | jq -e \'.[] | select(.result == "{r}")\'',
    '[ -z "$(jq -r --arg r {r} \'to_entries[] | select(.value.result == $r) | .key\' <<< "$JSON")" ]',
    "(( ${{#list[@]}} > 1 ))",
    '[[ " ${{list[*]}} " == *" {r} "* ]]',
    '[ "${{list[1]^^}}" = SUCCESS ]',
    "[ \"$(echo $ALL | cut -d' ' -f2)\" = {r} ]",
]
GATE_FORMS = [
    "{t}",
    "{t} && exit 1",
    "{t} || exit 1",
    "{t} && exit 1\necho done",
    "! {t}\necho done",
    "if {t}; then exit 1; fi",
    'for A in "${{list[@]}}"; do {t} || exit 1; done',
    "for A in $ALL; do {t}; done",
    "n=0; {t} || n=$((n + 1)); exit $n",
    "echo \"$ALL\" | tr ' ' '\\n' | while read -r A; do if {t}; then exit 1; fi; done",
    "bad=0; while read -r A B; do {t} || bad=1; done <<EOF\n$ALL\nEOF\nexit $bad",
    'IFS=, read -ra parts <<< "$A,$B"; for A in "${{parts[@]}}"; do {t} || exit 2; done',
    'check() {{ local A=$1; {t}; }}\ncheck "$B"\ncheck "$A"',
    'case "$A/$B" in success/*|*/skipped) {t};; *) exit 1;; esac',
    'declare -A m=([a]="$A" [b]="$B"); for k in "${{!m[@]}}"; do A=${{m[$k]}}; {t} || exit 1; done',
    "for name in A B; do A=${{!name}}; {t} || exit 1; done",
]
results = st.sampled_from(["success", "failure", "cancelled", "skipped"])


@given(st.sampled_from(GATE_FORMS), st.sampled_from(GATE_TESTS), results, results, results, results, st.booleans())
def test_gate_scripts_agree_with_bash(stubs, form, test, r, s, a, b, pipefail):
    script = 'list=("$A" "$B")\n' + form.format(t=test.format(r=r, s=s)) + "\n"
    needs = json.dumps({"a": {"result": a, "outputs": {}}, "b": {"result": b, "outputs": {}}}, indent=2)
    env = {"A": a, "B": b, "ALL": f"{a} {b}", "JSON": needs}
    shell = "bash -eo pipefail {0}" if pipefail else "bash -e {0}"
    assert modelled(script, shell, env) is not None, "an ordinary gate must be decided"
    assert_agrees(script, shell, stubs, env)
