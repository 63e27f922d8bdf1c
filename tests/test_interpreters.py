"""Each construct of bash against the real one; and PowerShell, cmd, Python and JavaScript by their known results."""

import pytest
from shells import modelled, real

from deadgate.expressions.unknowns import marker, opaque

BASH = [
    "a=abc.tar.gz; echo ${a#*.} ${a##*.} ${a%.*} ${a%%.*} ${a#x} ${#a}",
    "a=aXbXc; echo ${a/X/-} ${a//X} ${a/#a/1} ${a/%c/2} ${a//[ab]/.}",
    "a=hello; echo ${a:1} ${a:1:2} ${a: -2} ${a:0:-1} ${a: -9}. ${a^} ${a^^}; b=AB; echo ${b,} ${b,,}",
    'e=; echo "${u-1}${e-2}${e:-3}${u+4}${e+5}${e:+6}${n:=7}$n"',
    "echo a; echo ${u:?no}; echo b",
    "set -u; echo ${u:-a}; echo $u",
    "a=' x  y '; printf '[%s]' $a \"$a\" x${a}y ''$e $e \"\"",
    "IFS=:; a='x::y:'; printf '[%s]' $a",
    "IFS=' ,'; a='x , y  z'; printf '[%s]' $a",
    "IFS=; a='x y'; printf '[%s]' $a",
    'set -- a "b c"; printf "[%s]" "$@" $@ "$*" "x$@y" $# $2 "$3"',
    "set -- a b c; shift 2; echo $1; shift 2; echo $?",
    "a=(x 'y z'); a+=(w); a[5]=v; a[0]+=!; printf '[%s]' \"${a[@]}\" ${!a[@]} ${#a[@]} ${a[1]} $a",
    'a=(x y); IFS=,; echo "${a[*]}" ${a[-1]} "${a[@]/x/z}"',
    "declare -A m=([k]=v); m[j]=w; unset 'm[k]'; echo ${!m[@]} ${m[j]} ${m[no]:-none}",
    "a=(x y); a=z; echo ${a[@]}; unset a; echo ${#a[@]}",
    "n=v; v=w; echo ${!n}",
    "echo {a,b}{1..2} {3..1} '{a,b}' {a}",
    'echo $\'a\\tb\\x41\\101\' "\\$a \\" \\x" \\$ a\\ b é $',
    "echo `echo a` \"$(echo 'b  c'; echo)\".",
    "echo -n a; echo -e 'b\\nc'; echo 'd\\ne' -n",
    "printf '%s-%3s|%-3s|%d%%\\n' a b c 4 d; printf -v v '%b' 'x\\ty'; echo \"$v\"; printf -- '%d'",
    "echo $((7/2)) $((-7/2)) $((-7%3)) $((1+2*3-4)) $(((1+2)*3)) "
    "$((5&3|8^1)) $((!0)) $((2>1)) $((2<=1)) $((1!=1)) $((+1))",
    "a=1; echo $((a++)) $((++a)) $((a--)) $((a*=4)) $((a?b=1:2)) $((0&&a++)) "
    "$((1||a++)) $((0?a++:5)) $((1&&2)) $((0||0)) $((a,u)) $a $b",
    "let a=2 a-=2; echo $?; declare -i n=1+1; n+=3; echo $n",
    "for ((i=0;i<3;i++)); do ((i==1)) && continue; echo $i; done; for ((;;)); do break; done",
    "for a in 1 2; do for b in 1 2; do echo $a$b; continue 2; done; done; "
    "for a in 1 2; do while :; do break 2; done; echo no; done",
    "n=0; until [ $n -ge 2 ]; do n=$((n+1)); false; done; echo $? $n; for a in $e; do false; done; echo $?",
    "f() { for a; do echo $a; done; }; f 1 2; break",
    "case ab in a) echo 1;; a?|x) echo 2;& z) echo 3;;& '*') echo 4;; *b) echo 5;; esac",
    "case b in (a) ;; [!a]) echo 1;; esac; false; case a in b) ;; esac",
    "test; echo $?; [ a ]; echo $?; [ ! a ]; echo $?; test -n; echo $?; test a b; echo $?; "
    "[ x -eq 1 ]; echo $?; test ! = !; echo $?; test \\( a = b \\) -o 1 -le 1",
    "[[ ab == a* && ab != 'a*' && ! -z a && 1+1 -eq 2 && aab == +(a)b ]]",
    "a=1; [[ -v a && ! -v b ]]; echo $?; [[ a == A || '' ]]",
    "[[ v1.2 =~ ^v([0-9]+)\\.([[:digit:]])$ ]]; echo ${BASH_REMATCH[2]}; [[ ab =~ 'a.' ]]",
    "echo a > f; : > g; [ -s f -a -f g -a ! -s g ]",
    "a=1; f() { local a=$a; a+=2; g; return 3; }; g() { echo $a; }; f; echo $? $a; unset -f g; return",
    "f() { declare -g a=1; declare b=2; }; f; echo $a$b; local c",
    "a=1; (a=2; exit 300); echo $? $a; echo | a=3; echo $a; exit x",
    "export a=1; b=2; c=3 bash -c 'echo $a$b$c $1' x y; echo $c; set -a; d=4; printenv d; printenv b",
    "read a b <<< ' 1 2 3 '; echo \"$a|$b\"; read <<< ' x\\y'; echo "
    '"$REPLY"; printf z | { read -r c d; echo $? $c$d; }',
    "read -d , a <<< 'x,y'; IFS=, read -ra b <<< 'p,q,'; echo $a ${#b[@]}",
    "mapfile a <<< $'x\\ny'; readarray -t b < <(printf 'p\\nq'); printf '[%s]' \"${a[@]}\" \"${b[@]}\"",
    "a=1; cat <<EOF | cat\n $a \"$(echo b)\" \\$a\nEOF\ncat <<'EOF'\n$a\nEOF\ncat <<-EOF\n\tx\n\tEOF",
    "echo a > f; echo b >> f; echo c >&2; echo d >/dev/null; { echo e >&2; } 2>&1; "
    "cat f; echo $(<f); echo g &> f; cat < f; echo h >/dev/stdout",
    "exec 3>&1 >f; echo a; echo b >&3",
    "trap 'echo bye $?' EXIT INT; trap - INT; exit 2",
    "trap 'echo no' 0; trap - EXIT",
    "set -E; trap 'echo err' ERR; f() { false; true; }; f; (false; true)",
    "trap 'true; exit' EXIT; false",
    "eval 'a=1;' echo '$a'; command echo b; builtin echo c; time echo d; exec echo e; echo f",
    "false | true | bad; echo ${PIPESTATUS[@]}; set -o pipefail; cry | bad | ok",
    "bad & wait $!; echo $?; wait 1; echo $?; ''",
    "printf 'a\\nB\\nab\\n' > f; grep -ci b f; grep -x a f",
    "printf 'a.b\\naxb a\\n' | grep -F -e . -e q; echo 'ab a' | grep -ow "
    "a; echo 'a+' | grep -c 'a+'; echo aa | egrep -o 'a|aa'",
    "echo 'a b' | grep '\\<b\\>'; echo aa | grep 'a\\{2\\}'; printf '' | grep -v a",
    "echo aBc | tr a-c 12 | tr '[:upper:]' '[:lower:]' | tr -d '\\n'",
    "printf 'b\\na\\nb\\nb\\n' | tee f | uniq; sort -ru f; wc -l < f; wc -w < f; echo c | tee -a f; cat f",
    "seq 3 | head -n 2; seq 2 12 | tail -1; seq 12 | head; printf 'a:b\\nc\\n' | cut -d: -f2",
    "echo aXaX | sed s/a/b/; echo aXaX | sed -E 's/a|X$/\\n/g'",
    "echo '{\"a\":[1,\"x\"]}' > f; jq . f; jq -c .a f; jq -r '.a[]' f; jq -j '.a[]' f",
    'echo 1 2 | jq -sc .; echo a | jq -R .; echo \'{"b":1,"a":2}\' | jq -Sc .; jq -n --arg a x --argjson b '
    "1 '[$a,$b]|length'; jq -ne null; echo $?; jq -ne empty; echo $?; jq -n 'error(\"x\")'",
    "env A=1 sh -c 'echo $A'; env false; echo $?; echo a | xargs bad; echo $?; echo 'echo b; exit 3' | bash -s",
    "bash -euo pipefail -c 'bad | ok; echo no'; echo $?; ! { false; }; ! (( 1 ))",
    'cat <<E\na $(echo "b)" ) `echo c` $((1+1))\nE',
    "a=xy; echo ${a/$(echo x)/z}; case b in $(echo b)) echo m;; esac",
    'echo "a b" | while read -r x y; do echo $y; done; printf "a\\0b\\0" | { read -d "" x; echo $x; }',
    '[[ ab =~ ^(a)(b)$ ]]; echo ${BASH_REMATCH[2]}; [[ a.b =~ "a.b" ]]; echo $?; [[ axb =~ "a.b" ]]; echo $?',
    "a=abc; echo ${a:3}. ${a: -3} ${a:1:-1} ${#a} ${a/#b/x} ${a/%b/x} ${a//?/.}",
    "f() { local a=1 b; g; echo $a $b; }; g() { a=2; b=3; }; a=0; f; echo $a $b",
    "f() { return 300; }; f; echo $?; (exit 256); echo $?; (exit -1); echo $?; (exit a); echo $?",
    "bad & wait $!; echo $?; ok & bad & wait; echo $?; wait 99999; echo $?",
    'trap "echo e \\$?" ERR; bad; ok; bad | ok; ! bad; trap - ERR; bad',
    'trap "exit" EXIT; bad',
    'trap "exit 0" EXIT; exit 4',
    'trap "ok" EXIT; exit 4',
    "echo a:b:c | cut -d: -f2; echo abc | cut -d: -f2; echo a:b | cut -d: -f3; seq 3; seq 2 3; seq 0",
    'printf "a\\nB\\nab\\n" > f; grep -c a f; grep -i b f; grep -x a f; grep -w a '
    "f; grep -v a f; grep -F . f; echo $?; grep -e a -e B f | wc -l",
    "echo 1 > f; echo 2 >> f; cat f f; wc -l < f; echo 3 | tee f >/dev/null; echo 4 | tee -a f; cat < f",
    '{ echo a; echo b >&2; } 2>&1 >/dev/null; exec 3>&1; x=$(echo c >&3); echo "[$x]"',
    "until ok; do echo n; done; n=0; until [ $n -ge 2 ]; do n=$((n+1)); done; echo $n; while bad; do :; done; echo $?",
    "case ab in a) echo 1;; a?) echo 2;& x) echo 3;; *) echo 4;; esac; case a in "
    "a) echo 1;;& [a-c]) echo 2;; esac; case a in [!a]) echo n;; esac",
    'eval "bad || exit 7"',
    "command bad; echo $?; builtin echo a; env A=1 bad; echo $?; timeout 5 bad; echo $?",
    "set -o pipefail; bad | (exit 2) | ok; echo $? ${PIPESTATUS[@]}; ! bad | ok; echo $?",
    "set -e; x=$(bad; echo a); echo $x; shopt -s inherit_errexit; x=$(bad; echo b); echo $x",
    "set -e; f() { bad; echo a; }; f || echo b; if f; then echo c; fi; f; echo d",
    'echo \'{"a":[1,2]}\' > f; jq . f >/dev/null; jq -c . f; jq -r ".a[]" f; '
    'jq -j ".a[]" f; jq -e .b f; echo $?; jq -e empty f; echo $?',
    'echo 1 2 | jq -sc .; printf "a\\nb" | jq -R .; printf "a\\nb" | jq -Rs .; '
    "jq -n --arg a b '$a'; jq -n '\"x\"|halt_error(3)'; echo $?",
    'read a b <<< "1 2 3"; echo $b; IFS=, read -ra c <<< "x,y"; echo ${c[1]}; printf '
    'z | { read d; echo $? $d; }; read <<< " q "; echo "[$REPLY]"',
    "readonly a=1; unset b; export c=2 d; declare e=3; typeset f=4; echo $a$c$e$f; f() { :; }; unset -f f; echo $?",
    'a="x*"; [[ xy == $a ]]; echo $?; [[ xy == "$a" ]]; echo $?; [[ "x*" '
    "== x\\* ]]; echo $?; [[ 1 == [[:digit:]] ]]; echo $?",
    "[[ ! ( a == b || c == c ) ]]; echo $?; [[ -v NONE ]]; echo $?; [[ 2 -gt 10 ]]; echo $?",
    "set -- a b c d; echo ${#@} ${10}. $4 $5.",
    "a=(w x y z); echo ${#a[1]} ${a[-2]}; a=([2]=p q); echo ${!a[@]}",
    'printf "%s\\n" b a b | sort | uniq | wc -l; printf "%s\\n" b a | sort | head -1',
    "A=1 bash -c 'echo $A $1; exit 5' x y; echo $?; B=2; bash -c 'echo ${B:-none}'; export B; sh -c 'echo $B'",
    'echo 1 | jq .; echo \'"a"\' | jq -e .; echo $?; jq -n --argjson a "{" 1; echo $?',
]


@pytest.mark.parametrize("script", BASH, ids=range(len(BASH)))
def test_bash_constructs_give_the_real_output_and_status(stubs, script):
    assert modelled(script, "bash {0}") == real(script, "bash {0}", stubs)


@pytest.mark.parametrize("script", ["exit '0\x1d'", "[ '1\x1c' -eq 1 ]", "exit ' 4'", "[ ' 1 ' -eq 1 ]"])
def test_only_the_shells_own_spaces_may_surround_a_number(stubs, script):
    assert modelled(script, "bash {0}") == real(script, "bash {0}", stubs)


@pytest.mark.parametrize(
    "script", ["echo 'a\\tb' -e; echo {a,b}; [ a == a ]; echo $?; [[ a ]]; echo $?; exit -1", "echo ${u:?}", "return 3"]
)
def test_dash_differs_from_bash(stubs, script):
    assert modelled(script, "dash {0}") == real(script, "dash {0}", stubs)


@pytest.mark.parametrize(
    "script",
    [
        "if then",
        "while :; do :; done",
        "while :; do n=$((n+1)); done",
        "f() { f; }; f",
        "a=x; while :; do a=$a$a; done",
        "for i in {1..999999}; do :; done",
        "getopts a b",
        "wait -n",
        "echo $((1/0))",
        "echo $((2**3))",
        "[[ a == !(b) ]]",
        "shopt -s lastpipe",
        "[ -f somewhere ]",
        '[ "$U" = a ]',
        '[ "${U%x}" = a ]',
        "[ ${#U} -gt 1 ]",
        "case $U in a*) exit 1;; esac",
        "[[ $U =~ a ]]",
        "exit $U",
        "for a in $U; do [ $a = b ] || exit 1; done",
        "(( U > 1 ))",
        "echo $U | grep -q a",
        "echo a | grep -P '\\d'",
        "trap : DEBUG",
        "declare -n a=b",
        "[[ " + "a" * 60 + "b =~ ^(a|aa)+$ ]]",
        "[[ a =~ (a{999}){999} ]]",
        "jq -n 'repeat(1) | empty'",
        "jq -n '[range(1e9)]'",
        "jq -n 'import \"a\" as a; 1'",
        "jq -n 'input_filename'",
        "jq -n '1 +'",
    ],
)
def test_what_cannot_be_known_is_not_guessed(script, monkeypatch):
    monkeypatch.setattr("deadgate.limits.JQ_SECONDS", 0.5)
    assert modelled(script, env={"U": marker("U")}) is None


@pytest.mark.parametrize(
    "script", ["a=(1)", "cat <<< a", "set -o pipefail", "[[ a && b ]]", "((1))", "echo ${a/b/c}", "a+=b"]
)
def test_bashisms_under_dash_are_undecided(script):
    assert modelled(script, "dash {0}") is None


def test_unknown_values_stay_consistent():
    script = (
        '[ "$U" = a ] && [ "$U" = b ] && exit 1; case $U in x*) [[ $U == x* '
        "]];; *y) [[ $U == *y ]];; *z*) [[ $U == *z* ]];; esac"
    )
    assert modelled(script, env={"U": marker("U")}).status == 0


def test_jq_sees_only_the_steps_environment(monkeypatch):
    monkeypatch.setenv("SECRET", "mine")
    assert modelled("jq -nc '[env.SECRET, $ENV.A, ($ENV | keys)]'", env={"A": "1"}).output == '[null,"1",["A"]]\n'


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("bad", 3),
        ("bad; ok", 0),
        ("bad; Write-Host a", 3),
        ("bad && ok", 3),
        ("bad || cry", 2),
        ("ok || bad", 0),
        ("bad; return", 0),
        ("exit 4", 4),
        ("bad; exit", 0),
        ("throw 'a'", 1),
        ("Write-Error a", 1),
        ("$ErrorActionPreference = 'Continue'; Write-Error a", 0),
        ("try { throw 'a' } catch { exit 5 }", 5),
        ("try { throw 'a' } finally { ok }", 1),
        ("try { ok } finally { bad }", 3),
        ("if (0) { exit 1 } elseif ('a') { exit 2 } else { exit 3 }", 2),
        ("if ($null) { exit 1 } else { exit 3 }", 3),
        (
            "$n = 0; foreach ($a in 1, 2, 3, 4) { if ($a -eq 1) { continue "
            "}; if ($a -gt 3) { break }; $n += $a }; exit $n",
            5,
        ),
        ("$n = 1; $n++; exit $n", 2),
        ("$a = @(); $a += 'x'; $a += 'y'; exit $a.Count", 2),
        ("exit (@(1, 2, 1) -eq 1).Count", 2),
        ("if ('A' -eq 'a' -and 1 -lt 2 -and 2 -le 2 -and 2 -ge 1) { exit 6 }", 6),
        ("if ($true -xor $true) { exit 6 }", 0),
        ("if ('a', 'b' -contains 'B' -and 'abc' -match 'B.') { exit 7 }", 7),
        ("if ((('a', 'b') -join '-') -ne 'a-b') { exit 7 }", 0),
        ("if ($null -eq '' -or $true -eq 0 -or !'a') { exit 7 }", 0),
        ("$a = 'x'; if (\"$a $($a) ${a} `$\" -eq 'x x x $') { exit 8 }", 8),
        ("$w = say; if ($w -eq 'word') { exit 9 }", 9),
        ("$env:A = 2; exit $env:A", 2),
        ("exit $env:N", 7),
        ('bad; Write-Host "$(ok)"', 0),
        ("exit (1, 2, 3 | Where-Object { $_ -gt 1 } | ForEach-Object { $_ }).Count", 2),
        ("exit ('{\"A\": 4}' | ConvertFrom-Json).a", 4),
        ("'{' | ConvertFrom-Json", 1),
        ("$a = 1,2,3; if ($a.Count -eq 3) { exit 4 }", 4),
        ("$a = @(); if ($a) { exit 1 } else { exit 2 }", 2),
        ('if ("0") { exit 1 }; exit 2', 1),
        ('if (0) { exit 1 } elseif ("") { exit 2 } else { exit 3 }', 3),
        ("if (@(0)) { exit 1 }; exit 2", 2),
        ("if (@(0,0)) { exit 1 }; exit 2", 1),
        ("$n = 0; foreach ($x in 1,2,3) { if ($x -eq 2) { continue }; $n += $x }; exit $n", 4),
        ("foreach ($x in 1,2,3) { if ($x -gt 1) { break } }; exit $x", 2),
        ('if ("A" -eq "a") { exit 1 }', 1),
        ('if ("abc" -notmatch "^b") { exit 3 }', 3),
        ('if ("a" -in "a","b") { exit 3 }', 3),
        ('if ("a","b" -notcontains "c") { exit 3 }', 3),
        ("if (-not ($true -and $false)) { exit 3 }", 3),
        ("if ($false -or $null) { exit 3 }", 0),
        ('$o = \'{"a":{"result":"failure"}}\' | ConvertFrom-Json; if ($o.a.result -ne "success") { throw "no" }', 1),
        ('if (("a","b" -join "-") -eq "a-b") { exit 6 }', 6),
        ('try { throw "x" } catch { exit 7 }', 7),
        ("try { bad } finally { ok }", 0),
        ("try { exit 3 } finally { ok }", 3),
        ("bad; ok", 0),
        ("ok; bad", 3),
        ("ok && bad", 3),
        ("bad && ok", 3),
        ("bad; if (-not $?) { exit 8 }", 8),
        ("bad; $c = $LASTEXITCODE; ok; exit $c", 3),
        ('$x = say; if ($x -eq "word") { exit 4 }', 4),
        ("bad | Out-Null", 3),
        ('Write-Error "x"; exit 0', 1),
        ('$ErrorActionPreference = "Continue"; Write-Error "x"; exit 0', 0),
        ("$PSNativeCommandUseErrorActionPreference = $true; bad; ok", 1),
        ("function f { bad }; f; ok", 0),
        ('$env:A = "b"; if ("x$env:A" -eq "xb") { exit 2 }', 2),
        ("if (2 -le 2 -and 3 -ge 3) { exit 2 }", 2),
        ('$bad = @("a","b") | Where-Object { $_ -ne "a" }; if ($bad) { exit 1 }', 1),
        ("@(1,2) | ForEach-Object { if ($_ -eq 2) { exit 2 } }", 2),
        ('if (("a","b" -eq "c")) { exit 1 }; exit 2', 2),
        ("& bad; exit 0", 0),
        ("$i = 0; $i++; $i++; exit $i", 2),
        ('exit "3"', 3),
        ('if ($true -eq "false") { exit 1 }', 1),
        ('if (1 -eq "1") { exit 1 }', 1),
    ],
)
def test_powershell(script, status):
    assert modelled(script, "pwsh", {"N": "7"}).status == status


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("bad", 3),
        ("bad\nok", 0),
        ("bad & ok", 0),
        ("@bad\nrem a\n:: b\necho c", 3),
        ("bad && ok", 3),
        ("bad || cry", 2),
        ("ok || bad", 0),
        ("bad ^\n  more", 3),
        ("bad\nset A=1", 0),
        ("bad\nexit /b", 1),
        ("bad\nif errorlevel 4 exit 0", 3),
        ("bad\nif errorlevel 3 exit 0", 0),
        ("bad\nif %errorlevel% gtr 2 ok", 0),
        ("bad\nif %errorlevel% lss 3 ok", 3),
        ("if %N% neq 7 bad", 0),
        ("call bad 2>&1\nif a==b ok", 3),
    ],
)
def test_cmd(script, status):
    assert modelled(script, "cmd", {"N": "7"}).status == status


PYTHON = [
    "import sys as s; s.exit(260)",
    "exit('a')",
    "raise SystemExit",
    "raise ValueError",
    "assert 1 < 2",
    "assert []",
    "{}['a']",
    "import os; os.environ['NO']",
    "import os; print(os.getenv('NO', 'd'), os.environ.get('N'), os.getenv('NO'))",
    "import json; json.loads('{')",
    "n: int = 0\nfor a, b in [(1, 2), (3, 4), (5, 6)]:\n  if a == 1: continue\n "
    " if a > 3: break\n  n += b\nelse:\n  n = 9\nprint(n)",
    "for a in ():\n  pass\nelse:\n  print(-1 if not 0 else 2, 0 or 'a', 1 and 0, None is None, f'{1}x')",
    "d = {k: v for k, v in zip('ab', [1, 2]) if v != 1}; d['c'] = 3; print(sorted(d), "
    "list(d.items()), {x for x in d} - {'b'}, sum(d.values()))",
    "a = 'k'; b = [a + c for a in 'xy' for c in 'z']; b.append(a); "
    "print(','.join(b), max(b), len(b), list(enumerate(b)))",
    "def f(a):\n  return a.upper()\ndef g():\n  pass\nif __name__ == '__main__':\n  print(f('a'), g())",
    "import json, sys; print(json.dumps({'a': [1]})); print(1, file=sys.stderr)",
]


@pytest.mark.parametrize("script", PYTHON, ids=range(len(PYTHON)))
def test_python_gives_the_real_output_and_status(stubs, script):
    assert modelled(script, "python", {"N": "7"}) == real(script, "python3 {0}", stubs, {"N": "7"})


@pytest.mark.parametrize(
    "script",
    [
        "open('/etc/passwd')",
        "import os; os.system('x')",
        "().__class__",
        "while True: pass",
        "def f(): f()\nf()",
        "'a' * 9",
        "1 +",
        "import os; exit(os.environ['U'] == 'a')",
        "a = [1]\nfor _ in 'x' + 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx':\n  a = [a, a]\nprint(a)",
        "a = 'x'\nfor _ in 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx':\n  a += a",
        "a = [1]\nfor _ in 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx':\n  a.extend(a)",
    ],
)
def test_python_beyond_plain_data_is_undecided(script):
    assert modelled(script, "python", {"U": marker("U")}) is None


@pytest.mark.parametrize(
    ("expression", "status"),
    [
        ("1 + 2", 3),
        ("5 - -1", 6),
        ("('a' + 1 + true + [1, 2]).length", 9),
        ("`${1}\\n`.length", 2),
        ("0 ? 1 : 2", 2),
        ("null ?? 3", 3),
        ("0 ?? 3", 0),
        ("'' || [] && 4", 4),
        ("1 === 1 && 'a' !== 'b' && [] !== [] && null == undefined && 1 < 2 ? 5 : 0", 5),
        ("null?.a ?? 6", 6),
        ("null.a", 1),
        ("[1, 2, 3].filter(a => a > 1).map((a, i) => a + i)[1]", 4),
        ("[1, 2].find(function (a) { return a >= 2 })", 2),
        ("[1][5] ?? 7", 7),
        ("[...[1, 2], 3].indexOf(3)", 2),
        ("[1].indexOf(9) + 2", 1),
        ("['b', 'a'].sort().join('-') === 'a-b' ? 2 : 0", 2),
        ("[0, 1].filter(Boolean).length", 1),
        ("[1].some(a => a === 2) || ![1].includes(1) ? 0 : 3", 3),
        ("new Set([1, 1, 2]).size", 2),
        ("Object.keys({a: 1, 'b': 2}).length", 2),
        ("Object.values({a: 8})[0]", 8),
        ("JSON.parse(JSON.stringify({a: 4})).a", 4),
        ("JSON.parse('{')", 1),
        ("' A '.trim().toLowerCase() === 'a' ? 2 : 0", 2),
        (
            "(() => { let n = 0; for (const a of [1, 2, 3, 4]) { if (a === 1) "
            "continue; if (a > 3) break; n += a } n++; return n })()",
            6,
        ),
        (
            "(() => { const o = {}; let n; o['a'] = 2; for (const k in o) n = o[k]; "
            "const [, b] = [0, 3], {a: c} = o; return n + b + c })()",
            7,
        ),
        (
            "(() => { function f(a) { return a } const l = []; [1, 2].forEach(a "
            "=> l.push(f(a))); { const l = 0 } return l.length })()",
            2,
        ),
    ],
)
def test_javascript(expression, status):
    assert modelled(f"core.info('a'); process.exit({expression})", "github-script {0}").status == status


@pytest.mark.parametrize(
    ("script", "status"),
    [("process.exitCode = 3", 3), ("core.setFailed('a'); return", 1), ("return false", 0), ("core.error('a')", 0)],
)
def test_how_github_script_fails(script, status):
    assert modelled(script, "github-script {0}").status == status


@pytest.mark.parametrize(
    "script",
    [
        "require('fs')",
        "while (1) {}",
        "const f = () => f(); f()",
        "if (process.env.U) throw 1",
        "1 == '1'",
        "context.sha",
        "(((",
    ],
)
def test_javascript_beyond_plain_data_is_undecided(script):
    assert modelled(script, "github-script {0}", {"U": marker("U")}) is None


def test_a_sourced_file_shares_the_shell_and_may_return(tmp_path):
    (tmp_path / "lib.sh").write_text("a=1; return 4; a=2")
    assert modelled(". ./lib.sh; echo $? $a", "bash {0}", root=tmp_path) == (0, "4 1\n")


def test_an_unknown_text_is_read_as_some_lines_or_none():
    lines = {"L": opaque("listing")}
    assert modelled('while read -r x; do exit 3; done <<< "$L"', env=lines) is None
    assert modelled('while read -r x; do ok; done <<< "$L"; exit 3', env=lines).status == 3


@pytest.mark.parametrize(
    ("script", "fails"),
    [
        ("bad\nif errorlevel 1 (exit /b 7)\nok", True),
        ("ok\nif not errorlevel 1 (bad)", True),
        ('if "a"=="a" exit /b 2', True),
        ("if 10 gtr 9 exit /b 2", True),
        ("if 9 gtr 10 exit /b 2", False),
    ],
)
def test_conditions_in_cmd(script, fails):
    assert bool(modelled(script, "cmd").status) == fails


@pytest.mark.parametrize("script", ["if !errorlevel! neq 0 exit 1", "if a==a (ok) else (bad)", "if exist a exit /b 1"])
def test_what_cmd_leaves_undecided(script):
    assert modelled(script, "cmd") is None


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ('[ "$U" -eq 1 ] || exit 3; [ "$U" = 1 ] && exit 3; exit 4', 3),
        ('[ "$U" -ne 1 ] || [ "$U" = 1 ]', 0),
        ('[ "$U" = a ] && [ "$U" = b ]', 1),
        ('case $U in a) [ "$U" = a ];; *) [ "$U" != a ];; esac', 0),
    ],
)
def test_what_is_assumed_of_an_unknown_holds_for_later_tests(script, status):
    assert modelled(script, "bash {0}", {"U": marker("U")}).status == status


@pytest.mark.parametrize(
    "script", ["[[ '*' == \\* ]] && [[ a != \\* ]] && [[ a == \\a ]]", "set -eo >/dev/null; bad; ok"]
)
def test_escapes_and_bare_options(stubs, script):
    assert modelled(script, "bash {0}") == real(script, "bash {0}", stubs)


@pytest.mark.parametrize(
    ("script", "status"), [("do { Write-Host a } while ($false); exit 2", 2), ("do { bad } while ($false)", None)]
)
def test_an_unmodelled_statement_of_powershell_is_passed_over_only_if_it_runs_no_program(script, status):
    assert getattr(modelled(script, "pwsh"), "status", None) == status


@pytest.mark.parametrize(
    "script",
    [
        "echo {2..2} {1..0} {0..1}",
        "printf a | sed s/a/b/",
        "exit",
        "echo $?",
        "a=b; echo ${a/#/x} ${a/%/x} ${u/#/x} ${a//z*/y} ${a//*/y}",
    ],
)
def test_edges_of_ranges_and_of_the_first_status(stubs, script):
    assert modelled(script, "bash {0}") == real(script, "bash {0}", stubs)
