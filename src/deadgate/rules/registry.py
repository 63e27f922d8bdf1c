"""Every rule, in the order of the manual."""

from deadgate.rules import (
    constant_condition,
    dead_operand,
    deploy_ignores_failure,
    duplicate_check_name,
    gate_hidden_failure,
    gate_ignores_cancel,
    gate_ignores_failure,
    gate_missing_job,
    gate_skipped,
    ignored_outcome,
    masked_exit,
    masked_pipe,
    never_runs,
    required_check_skipped,
    silenced_check,
    skip_replaces_result,
    toothless_check,
    unknown_reference,
    unused_ignore,
    unused_matrix,
    wrong_commit_tested,
)
from deadgate.rules.rule import Rule

GROUPS = {
    "Gates": (gate_skipped, gate_ignores_failure, gate_ignores_cancel, gate_hidden_failure, gate_missing_job),
    "Steps": (masked_pipe, masked_exit, silenced_check, toothless_check, ignored_outcome),
    "Conditions": (constant_condition, dead_operand, unknown_reference, never_runs, unused_matrix),
    "Merging": (
        required_check_skipped,
        duplicate_check_name,
        skip_replaces_result,
        deploy_ignores_failure,
        wrong_commit_tested,
    ),
    "Ignores": (unused_ignore,),
}
RULES: dict[str, Rule] = {module.RULE.name: module.RULE for modules in GROUPS.values() for module in modules}
