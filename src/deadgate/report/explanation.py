"""A rule's explanation, for `deadgate explain`, SARIF and docs/rules.md."""

from textwrap import fill, indent

from deadgate.rules.registry import GROUPS
from deadgate.rules.rule import Rule


def _prose(rule: Rule) -> str:
    required = " and ".join(f"`{name}`" for name in rule.required)
    assumes = f" In the examples, the required checks are {required}." if required else ""
    return f"{rule.summary}\n\n{fill(' '.join(rule.explanation.split()) + assumes, 100, break_on_hyphens=False)}"


def explain_text(rule: Rule) -> str:
    bad, good = (indent(rule.example(text), "    ") for text in (rule.bad, rule.good))
    return f"{rule.name}: {_prose(rule)}\n\nReported:\n\n{bad}\nNot reported:\n\n{good}"


def explain_markdown(rule: Rule) -> str:
    bad, good = (f"```yaml\n{rule.example(text)}```" for text in (rule.bad, rule.good))
    return f"{_prose(rule)}\n\nReported:\n\n{bad}\n\nNot reported:\n\n{good}\n"


def list_rules() -> str:
    groups = [
        f"{title}\n" + "".join(f"  {each.RULE.name:<24}{each.RULE.summary}\n" for each in modules)
        for title, modules in GROUPS.items()
    ]
    return "\n".join(groups)
