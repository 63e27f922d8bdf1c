"""The expression language. GitHub's own conformance cases are run by scripts/conformance.py."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.parser import parse
from deadgate.expressions.syntax import references, unparse
from deadgate.expressions.template import parse_condition, parse_template
from deadgate.expressions.unknowns import FAULT_OUTPUT, carries_fault, is_known, marker, numeric, opaque, readable
from deadgate.expressions.values import Lazy, Unknown, to_string
from deadgate.expressions.world import World

CONTEXTS = {
    "matrix": {"List": [1.0, "b", {"k": "v"}], "rows": [{"a": [1.0, 2.0]}, {"a": [3.0]}, {}], "n": None},
    "vars": Lazy("vars", lambda key: marker(f"vars.{key}")),
    "env": {"two": marker("two", ("a", "b")), "ref": f"refs/pull/{numeric('n')}/merge", "tag": f"v{marker('t')}-rc"},
    "inputs": {"flag": Unknown("flag", "boolean"), "count": Unknown("count", "number"), "any": Unknown("any")},
}


def value(text):
    return Scope(World(), CONTEXTS.get).evaluate(parse(text))


def truths(text):
    scope = Scope(World(), CONTEXTS.get)
    return set(scope.world.paths(lambda: scope.holds(parse(text))))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", None),
        ("'it''s'", "it's"),
        ("0xff", 255.0),
        ("0o17", 15.0),
        ("-1.5e1", -15.0),
        ("-Infinity", -math.inf),
        ("'' || 0 || 'x'", "x"),
        ("1 && null && 2", None),
        ("!'false'", False),
        ("!0 == true", True),
        ("!NaN", True),
        ("1 || 0 && 0", 1.0),
        ("1 < 2 == true", True),
        ("!fromJSON('[]')", False),
        ("'A' == 'a'", True),
        ("'é' == 'É'", True),
        ("'ß' == 'SS'", False),
        ("'true' == true", False),
        ("'' == false", True),
        ("null == 0", True),
        ("' 0x10 ' == 16", True),
        ("'1e1' != 10", False),
        ("NaN == NaN", False),
        ("'x' >= 0", False),
        ("'a' < 'B'", True),
        ("'2' > 10", False),
        ("'2' > '10'", True),
        ("1 <= true", True),
        ("1 < true", False),
        ("matrix == matrix", True),
        ("matrix >= matrix", True),
        ("matrix > matrix", False),
        ("matrix == 'Object'", False),
        ("fromJSON('{}') == fromJSON('{}')", False),
        ("matrix.list[1]", "b"),
        ("matrix['LIST'][2].k", "v"),
        ("matrix.list[0.9]", 1.0),
        ("matrix.list[3]", None),
        ("matrix.list[-1]", None),
        ("matrix.n.x", None),
        ("matrix[matrix]", None),
        ("matrix.rows.*.a.*", [1.0, 2.0, 3.0]),
        ("matrix.rows[*].a[1]", [2.0]),
        ("matrix.n.*", []),
        ("contains('Hello', 'ELL')", True),
        ("contains(matrix.list, '1')", True),
        ("contains(matrix, 'List')", False),
        ("contains('Array', matrix.list)", False),
        ("startsWith(123, 1)", True),
        ("endsWith('ab', 'A')", False),
        ("join(matrix.list)", "1,b,Object"),
        ("join(matrix.rows.*.a, ' ')", "Array Array"),
        ("join(true)", "true"),
        ("join(matrix)", ""),
        ("join(matrix.list, matrix)", "1,b,Object"),
        ("format('{{{1}}}{0}', -0, 1e21)", "{1E+21}0"),
        ("format('{0}{1}{2}', NaN, Infinity, -Infinity)", "NaNInfinity-Infinity"),
        ("fromJSON('[1]')", [1.0]),
        ("toJSON(matrix.rows[1])", '{\n  "a": [\n    3\n  ]\n}'),
        ("toJSON(fromJSON('[{}, null, \"\\n\"]'))", '[\n  {},\n  null,\n  "\\n"\n]'),
        ("case(false, 1, true, 2, fromJSON(''))", 2.0),
        ("case(false, 1, 3)", 3.0),
        ("case(false, 1, true, 2, 3)", 2.0),
        ("'\u017f' == 'S' || '\u0149' == '\u02bcN'", False),
        ("format('{0}{0}{0}{0}{0}{0}{0}{0}{0}{0}', 1) == format('{00}', 1111111111)", True),
        ("fromJSON('\"a\tb\"')", "a\tb"),
        ('fromJSON(\'{"Ab": 1, "aB": 2}\').ab', 1.0),
        ("matrix.rows[0].*[0]", [1.0]),
        ("always() && success() && !failure()", True),
    ],
)
def test_values(text, expected):
    assert (value(text), isinstance(value(text), type(expected))) == (expected, True)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *[(text, "lexing") for text in ('"a"', "1 = 2", "0xZ", "'a", "1 + 1", "a/b", "1 2 @")],
        *[
            (text, "parsing")
            for text in ("1 <", "(1", "1 2", "nope", "nope()", "join()", "join(1, 2, 3)", "case(1, 2, 3, 4)")
        ],
        *[(text, "parsing") for text in ("!" * 50 + "1", "env" + ".a" * 50, "'" + "a" * 21_000 + "'")],
        *[(text, "evaluation") for text in ("format('{1}', 0)", "format('{')", "fromJSON('')", "case(1, 2, 3)")],
        ("format('" + "{0}" * 999 + "', format('" + "{0}" * 999 + "', 'ab'))", "evaluation"),
    ],
    ids=lambda value: value[:20],
)
def test_errors(text, kind):
    with pytest.raises(ExpressionError) as raised:
        value(text)
    assert raised.value.kind == kind


def test_the_limits_themselves_are_allowed():
    assert value("!" * 49 + "1") is False
    assert len(value("'" + "a" * 20_998 + "'")) == 20_998


@pytest.mark.parametrize("text", ["[''a'']", "''a''", " [1,]", "{a: 1}"])
def test_lenient_json_is_undecided(text):
    with pytest.raises(Undecided):
        value(f"fromJSON('{text}')")


def test_the_separators_of_join_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr("deadgate.limits.VALUE_LENGTH", 20)
    assert value("join(matrix.list, '----')") == "1----b----Object"
    with pytest.raises(ExpressionError, match="longer than 20"):
        value("join(matrix.list, '-------')")


BOTH, TRUE, FALSE = {True, False}, {True}, {False}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vars.a", BOTH),
        ("vars.a == 'x' && vars.a == 'y'", FALSE),
        ("vars.a == 'x' && vars.b == 'y'", BOTH),
        ("vars.a != 'x' || 'X' == vars.a", TRUE),
        ("!vars.a && vars.a == 'x'", FALSE),
        ("vars.a == vars.a", TRUE),
        ("vars.a == vars.b", BOTH),
        ("vars.a == true", FALSE),
        ("vars.a == false", BOTH),
        ("vars.a == 3", BOTH),
        ("vars.a == NaN", FALSE),
        ("vars.a == matrix", FALSE),
        ("vars.a > 1 && !(vars.a > 1)", FALSE),
        ("startsWith(vars.a, 'xy') && !startsWith(vars.a, 'x')", FALSE),
        ("!startsWith(vars.a, 'x') && startsWith(vars.a, 'xy')", FALSE),
        ("startsWith(vars.a, 'x') && startsWith(vars.a, 'xy')", BOTH),
        ("contains(vars.a, 'x') && vars.a == 'y'", FALSE),
        ("contains('abc', vars.a)", BOTH),
        ("contains(vars.a, '')", TRUE),
        ("env.two == 'a' || env.two == 'b'", TRUE),
        ("env.two == 'c'", FALSE),
        ("env.two", TRUE),
        ("env.two < 'c'", TRUE),
        ("matrix[env.two]", FALSE),
        ("matrix[vars.a]", BOTH),
        ("env.ref == 'refs/pull/12/merge'", BOTH),
        ("env.ref == 'refs/pull/x/merge'", FALSE),
        ("contains(env.ref, 'tags')", FALSE),
        ("contains(env.ref, 'pull')", TRUE),
        ("endsWith(env.tag, 'rc')", TRUE),
        ("endsWith(env.tag, '1-rc')", BOTH),
        ("endsWith(env.tag, 'x')", FALSE),
        ("startsWith(env.tag, 'w')", FALSE),
        ("env.tag == 'v-r'", FALSE),
        ("contains('v1', env.tag)", FALSE),
        ("env.tag == 'v1-rc' && !contains(env.tag, '1')", FALSE),
        ("inputs.flag == 'true'", FALSE),
        ("inputs.flag == '1'", BOTH),
        ("inputs.flag == true || inputs.flag == false", TRUE),
        ("inputs.flag && inputs.flag == false", FALSE),
        ("inputs.flag == vars.a", BOTH),
        ("inputs.count == 2", BOTH),
        ("inputs.count == 'x'", FALSE),
        ("!inputs.count && inputs.count == 2", FALSE),
        ("inputs.any == true", BOTH),
        ("inputs.any == null", BOTH),
        ("inputs.any.x.*.y", BOTH),
        ("contains(vars.*, 'x')", BOTH),
        ("fromJSON(vars.a).x == 1", BOTH),
        ("hashFiles('a') == hashFiles('a')", TRUE),
        ("case(inputs.any, 1, 0)", BOTH),
        ("'true' == inputs.flag", FALSE),
        ("inputs.flag == '0'", BOTH),
        ("inputs.flag == env.two", FALSE),
        ("env.tag == 'v1-rc' && env.tag != 'v1-rc'", FALSE),
        ("contains('xv1-rcx', env.tag)", BOTH),
        ("format('{0}{1}', env.ref, vars.a) == 'refs/pull/1/mergex'", BOTH),
    ],
)
def test_unknowns_are_branched_on_consistently(text, expected):
    assert truths(text) == expected


def test_a_search_past_its_budget_is_undecided_and_leaves_nothing_assumed():
    world = World()

    def play():
        return tuple(world.decide(key) for key in range(3))

    assert len(set(world.paths(play, budget=8))) == 8
    assert len(list(world.paths(play, each_once=True))) == 4
    with pytest.raises(Undecided):
        list(world.paths(play, budget=7))
    assert world.facts == {}
    assert world.peek(play, lambda: "open") == "open"
    assert world.satisfy(lambda: play() == (False, True, False))
    assert world.peek(play, lambda: "open") == (False, True, False)
    assert not world.satisfy(lambda: world.decide(0))


def test_only_a_question_about_unmodelled_work_is_a_guess():
    for left, right, guessed in [(marker("a"), "b", False), (opaque("a"), "b", True), (marker("a"), opaque("b"), True)]:
        world = World()
        assert world.test("equals", left, right)
        assert world.guessed is guessed


def test_what_has_been_assumed_is_listed_by_name():
    world = World()
    assert world.test("equals", f"v{marker('tag')}-rc", "v1-rc")
    assert world.test("equals", opaque("output"), "a")
    assert world.pinned() == {"tag": "1"}


def test_what_is_not_disproved_within_the_budget_is_possible():
    world = World()

    def never():
        return [world.decide(key) for key in range(3)] == []

    assert not world.is_possible(never, budget=8)
    assert world.is_possible(never, budget=7)


def test_the_depth_and_the_contexts_of_a_computed_key_are_checked():
    with pytest.raises(ExpressionError, match="no context `nope`"):
        parse("matrix[nope]")


@pytest.mark.parametrize("text", ["!!env.a", "1 == (2 == 3)", "(1 && 2).a", "(!1)[0]", "1 || 2 && !(3 < 4)"])
def test_unparsing_writes_only_the_parentheses_that_are_needed(text):
    assert unparse(parse(text)) == text


def test_markers():
    assert readable(f"a{marker('é.x')}b{opaque('y')}") == "a<é.x>b<...>"
    assert opaque("a", "b") == opaque("a", "b") != opaque("ab")
    assert carries_fault(opaque(opaque(FAULT_OUTPUT)))
    assert not carries_fault(opaque("a"))
    assert not is_known(to_string(Unknown("a")))


def test_templates():
    scope = Scope(World(), CONTEXTS.get)
    assert parse_template("${{1}}").value(scope) == 1.0
    assert parse_template("${{ 1 }}0").value(scope) == "10"
    assert parse_template(" ${{ '}}' }}${{ matrix.list }}").value(scope) == " }}Array"
    assert readable(parse_template("${{ vars.a || 1 }}").render(scope, branch=False)) == "<vars.a || 1>"
    with pytest.raises(ExpressionError, match="never closed"):
        parse_template("${{ 'a }}")


@pytest.mark.parametrize(
    ("text", "holds_after_failure", "holds"),
    [
        ("", False, True),
        ("1", False, True),
        ("${{ '' }}", False, True),
        ("${{ 'false' }}", False, False),
        ("ALWAYS()", True, True),
        ("always() && ${{ 0 }}", False, True),
        ("1 || failure()", True, True),
    ],
)
def test_the_implicit_success(text, holds_after_failure, holds):
    condition = parse_condition(text)
    assert condition.holds(Scope(World(), CONTEXTS.get, lambda name, _: name == "failure")) == holds_after_failure
    assert condition.holds(Scope(World(), CONTEXTS.get)) == holds


def test_references():
    assert list(references(parse("needs.*.result == env['A'][vars.k]"))) == [
        ("needs", "*", "result"),
        ("vars", "k"),
        ("env", "a", "*"),
    ]


atoms = st.sampled_from(["1", "'a''b'", "null", "true", "matrix.list[0]", "matrix.rows.*.a", "matrix['a b']"])
forms = st.sampled_from(["({} && {})", "({} || {})", "({} == {})", "({} < {})", "!{}", "startsWith({}, {})"])


@given(st.recursive(atoms, lambda inner: st.builds(str.format, forms, inner, inner), max_leaves=8))
def test_unparsing_keeps_the_meaning(text):
    again = unparse(parse(text))
    assert (value(again), unparse(parse(again))) == (value(text), again)
