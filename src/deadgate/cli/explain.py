"""`deadgate explain`"""

import click

from deadgate.cli.check import complete_rule
from deadgate.report.explanation import explain_text, list_rules
from deadgate.rules.registry import RULES
from deadgate.spelling import nearest


@click.command(short_help="Explain a rule, or list them all.")
@click.argument("rule", required=False, shell_complete=complete_rule)
def explain(rule: str | None) -> None:
    """Explain RULE, with an example that is reported and one that is not. With no RULE, list the rules."""
    if rule is not None and rule.lower() not in RULES:
        raise click.BadParameter(f"there is no rule {rule!a}{nearest(rule, RULES)}", param_hint="RULE")
    click.echo(explain_text(RULES[rule.lower()]) if rule else list_rules(), nl=False)
