"""Loads the catalog and looks commands and actions up in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from deadgate.catalog.roles import Role
from deadgate.expressions.unknowns import is_known
from deadgate.workflow.document import parse_document
from deadgate.workflow.nodes import value_of
from deadgate.workflow.source import Source

T = TypeVar("T")
Entry = Mapping[str, Any]
Argv = Sequence[str]

_WORD = re.compile(r"e2e|E2E|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DECORATION = re.compile(r"\.(?:exe|cmd|bat|phar)$|@[\w.^~-]+$|(?<=python)[\d.]+t?$|(?<=[a-z+])-\d+$", re.IGNORECASE)
_SCRIPT_ENDINGS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".ps1", ".bash")


@lru_cache(maxsize=4096)
def program_of(word: str) -> str:
    """`./bin/Pytest.exe` and `pytest@8` are both `pytest`."""
    if word.isalpha() and word.islower():
        return word
    return _DECORATION.sub("", word.replace("\\", "/").rpartition("/")[2]).lower()


@lru_cache(maxsize=4096)
def words_in(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))


def has_word(argv: Argv, wanted: str) -> bool:
    """Whether the arguments hold this word or flag, however it is spelt: `-f` in `-sSf`, `--a=b` as `--a b`."""
    flag, equals, value = wanted.partition("=")
    for position, word in enumerate(argv[1:], 1):
        if word == wanted or word.startswith(wanted + "="):
            return True
        if equals and word == flag and list(argv[position + 1 : position + 2]) == [value]:
            return True
        if len(wanted) == 2 and wanted[0] == "-" and re.fullmatch(r"-[A-Za-z]{2,6}", word) and wanted[1] in word:
            return True
    return False


class Patterns(Generic[T]):
    """Command patterns. The most specific one that fits wins."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.by_program: dict[str, list[tuple[str, list[str], T]]] = {}
        for pattern, value in entries:
            program, *words = pattern.split()
            self.by_program.setdefault(program.lower(), []).insert(0, (pattern, words, value))

    def all_matches(self, argv: Argv) -> list[tuple[str, T, int]]:
        """Each fitting pattern, latest entry first, with its value and where the words after it start."""
        candidates = self.by_program.get(program_of(argv[0]), ())
        return [(pattern, value, end) for pattern, words, value in candidates if (end := _fit(words, argv))]

    def match(self, argv: Argv) -> tuple[str, T, int] | None:
        return max(self.all_matches(argv), key=lambda found: found[0].count(" "), default=None)


def _fit(words: list[str], argv: Argv) -> int:
    position = 1
    for word in words:
        if word.startswith("-"):
            if not any(given == word or given.startswith(word + "=") for given in argv):
                return 0
            continue
        while position < len(argv) and argv[position] != word:
            previous = argv[position - 1]
            may_be_value = previous.startswith("-") and "=" not in previous
            if not (argv[position].startswith(("-", "+")) or may_be_value or not is_known(argv[position])):
                return 0
            position += 1
        position += 1
    return position if position <= len(argv) else 0


class Tool(NamedTuple):
    role: Role
    # The same for every call of one tool, such as "cargo test".
    name: str
    # The role is inferred from a name, not listed.
    guessed: bool = False


class Catalog:
    def __init__(self, *layers: Entry) -> None:
        """Later layers add to earlier ones, and win where they disagree."""

        def listed(section: str) -> list[Any]:
            return [item for layer in layers for item in layer.get(section, ())]

        def mapped(section: str) -> dict[str, Any]:
            return {key: value for layer in layers for key, value in layer.get(section, {}).items()}

        def by_role(section: str) -> list[tuple[str, Role]]:
            groups = [group for layer in layers for group in layer.get(section, {}).items()]
            return [(name, Role(role)) for role, names in groups for name in names]

        self.commands = Patterns(by_role("commands"))
        self.runners = Patterns((pattern, Role(role)) for pattern, role in mapped("runners").items())
        self.launchers: Patterns[Entry] = Patterns(mapped("launchers").items())
        self.weaknesses: Patterns[Entry] = Patterns(
            (pattern, entry) for entry in reversed(listed("weaknesses")) for pattern in entry["command"]
        )
        self.package_managers = frozenset(listed("package-managers"))
        self.interpreters = frozenset(name.lower() for name in listed("interpreters"))
        self._extensible = frozenset(listed("extensible"))
        self.batch_files = frozenset(listed("batch-files"))
        self._informational = frozenset(listed("informational"))
        self._words = dict(by_role("words"))
        self.monitors = frozenset(listed("monitors"))
        self.strict_profiles = frozenset(listed("strict-profiles"))
        self._actions = dict.fromkeys(self.monitors, Role.CHORE) | {
            name.lower(): role for name, role in by_role("actions")
        }
        self.action_scripts: dict[str, Entry] = mapped("scripts")
        self.disarming_inputs: dict[str, Entry] = mapped("disarming-inputs")
        self.action_arguments: dict[str, Entry] = mapped("arguments")
        self.publishing_inputs: dict[str, str] = mapped("publishing-inputs")
        # For each word, the sets of other words with which it makes a command that matters.
        self._weighty: dict[str, list[set[str]]] = {}
        self._action_roles: dict[str, Role] = {}
        self._tools: dict[tuple[str, ...], Tool] = {}

    def role_of_name(self, name: str) -> Role | None:
        words = words_in(name)
        if "check" in words and "format" in words:
            return Role.VERDICT
        roles = set(map(self._words.get, words - {"release"} if "build" in words else words))  # a release build
        return next(filter(roles.__contains__, _NAME_PRECEDENCE), None)

    def promises_check(self, name: str) -> bool:
        return any(self._words.get(word) is Role.VERDICT for word in words_in(name))

    def may_be_weak(self, words: set[str], *, named: bool) -> bool:
        """A quick test on a script's words that spares interpreting it. `named`: its step's name promises a check."""
        for program in words & self.weaknesses.by_program.keys():
            for _, subcommands, entry in self.weaknesses.by_program[program]:
                flags = [flag.partition("=")[0] for flag in entry.get("when", ())]
                applies = entry.get("only-if") is None or (named and entry["only-if"] == "named")
                if applies and words.issuperset(subcommands) and (not flags or not words.isdisjoint(flags)):
                    return True
        return False

    def may_matter(self, words: set[str]) -> bool:
        """A quick test on a script's words: could any command in it be more than housekeeping?"""
        for word in words:
            if word not in self._weighty:
                program = program_of(word)
                listed = self.commands.by_program.get(program, ())
                open_ended = program in self.runners.by_program or program in self.interpreters
                by_name = word.endswith(_SCRIPT_ENDINGS) or (
                    not listed and word != "test" and self.role_of_name(word) is Role.VERDICT
                )
                self._weighty[word] = (
                    [set()] if open_ended or by_name else [set(rest) for _, rest, role in listed if role in _WEIGHTY]
                )
        return any(rest <= words for word in words for rest in self._weighty[word])

    def lists_action(self, uses: str) -> bool:
        return action_name(uses) in self._actions

    def action_role(self, uses: str) -> Role:
        if uses not in self._action_roles:
            name = action_name(uses)
            listed = self._actions.get(name) or self._actions.get("/".join(name.split("/")[:2]))
            own_name = name.partition("/")[2]
            notifies = words_in(own_name) & _NOTIFYING_WORDS and not self.promises_check(own_name)
            role = listed or (Role.NOTIFY if notifies else self.role_of_name(own_name)) or Role.UNKNOWN
            self._action_roles[uses] = Role.UNKNOWN if role is Role.SCRIPT else role
        return self._action_roles[uses]

    def tool(self, argv: Argv) -> Tool:
        """What a command is, once its launchers are taken off."""
        key = tuple(argv)
        if key not in self._tools:
            self._tools[key] = self._identify(argv)
        return self._tools[key]

    def _identify(self, argv: Argv) -> Tool:
        program = program_of(argv[0])
        listed, runner = self.commands.match(argv), self.runners.match(argv)
        asks_version = list(argv[1:]) in (["version"], ["-V"]) and not (listed and listed[0].endswith(argv[1]))
        asks_about_itself = asks_version or not self._informational.isdisjoint(argv)
        if asks_about_itself and not (listed and self.weaknesses.match(argv) and "--dry-run" in argv):
            return Tool(Role.OUTPUT, program)
        if runner and not (listed and listed[2] >= runner[2]):
            return self._target(runner[0], argv[runner[2] :], runner[1])
        added = (
            program in self._extensible
            and len(argv) > 1
            and self.role_of_name(" ".join(argv[1:3])) is Role.VERDICT
            and not argv[1].startswith("-")
        )
        if listed and not (added and listed[0] == program):
            return Tool(listed[1], listed[0].partition(" -")[0])
        own = "/" in argv[0] or "\\" in argv[0] or argv[0].endswith(_SCRIPT_ENDINGS)
        subcommand = argv[1] if len(argv) > 1 and re.fullmatch(r"[A-Za-z][\w:-]*", argv[1]) else ""
        role = self.role_of_name(f"{program} {subcommand}")
        if role in (None, Role.SCRIPT) or (not own and role is not Role.VERDICT):
            role = Role.SCRIPT if own else Role.UNKNOWN
        return Tool(role or Role.UNKNOWN, f"{program} {subcommand}".strip(), guessed=True)

    def _target(self, runner: str, words: Argv, bare: Role) -> Tool:
        words = words[: words.index("--")] if "--" in words[1:] else words
        targets = [
            word
            for previous, word in zip(["", *words], words, strict=False)
            if not word.startswith("-") and "=" not in word and not word.isdigit() and previous not in _PLACE_FLAGS
        ]
        roles = {self.role_of_name(target) or Role.SCRIPT for target in targets}
        role = next(
            (role for role in (Role.PUBLISH, Role.VERDICT, Role.BUILD, Role.SCRIPT, Role.CHORE) if role in roles), bare
        )
        return Tool(role, " ".join([runner, *targets]), guessed=role is not Role.VERDICT)


_WEIGHTY = (Role.VERDICT, Role.BUILD, Role.PUBLISH, Role.WORK)
_NOTIFYING_WORDS = frozenset({"comment", "notify", "notification", "slack", "discord", "telegram"})
_NAME_PRECEDENCE = (Role.CHORE, Role.SCRIPT, Role.VERDICT, Role.PUBLISH, Role.BUILD)
# After one of these a runner takes a folder, a file or a package, not a target.
_PLACE_FLAGS = frozenset(
    {"-C", "-f", "-F", "-w", "-pl", "-P", "-p", "--filter", "--prefix", "--cwd", "--dir", "--workspace", "-x"}
)


def action_name(uses: str) -> str:
    return uses.partition("@")[0].lower()


@cache
def built_in_layers() -> tuple[Entry, ...]:
    files = [Path(__file__).with_name(name) for name in ("commands.yml", "actions.yml")]
    layers = [value_of(parse_document(Source(file.name, file.read_bytes()))) for file in files]
    return tuple(layer for layer in layers if isinstance(layer, dict))


@cache
def built_in() -> Catalog:
    return Catalog(*built_in_layers())
