"""Write docs/rules.md from the rules themselves. A test fails when the page is out of date."""

from pathlib import Path

from deadgate.report.explanation import explain_markdown
from deadgate.rules.registry import GROUPS

PAGE = Path(__file__).parent.parent / "docs/rules.md"
INTRODUCTION = """\
# Rules

`deadgate explain RULE` prints the same text. `scripts/write_rule_docs.py` writes this page, and the tests run every
example on it.

| Level | Meaning | Exit status |
|---|---|---|
| error | The check plainly tries to fail and cannot, or is known to be required. | 1 |
| warning | The leak is proven, and the intent is inferred. | 1 |
| note | It looks deliberate, matters little, or rests on behaviour that is unsettled. Shown by `--pedantic`. | 0 |
"""


def page():
    rules = [module.RULE for modules in GROUPS.values() for module in modules]
    summaries = [rule.summary.replace("|", r"\|") for rule in rules]
    index = "".join(
        f"| [`{rule.name}`](#{rule.name}) | {summary} |\n" for rule, summary in zip(rules, summaries, strict=True)
    )
    sections = [
        f"## {title}\n\n"
        + "\n".join(f"### {module.RULE.name}\n\n{explain_markdown(module.RULE)}" for module in modules)
        for title, modules in GROUPS.items()
    ]
    return "\n".join([INTRODUCTION, f"| Rule | Reported when |\n|---|---|\n{index}", *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
