"""What every prompt says of the team's instructions and rules."""

from bot.drafting.context import Services
from bot.sql.dialects.quoting import column_name, table_name
from bot.sql.syntax.generate import write
from bot.sql.team_rules.bind import BoundRule, place

_RULES = (
    "The team's rules. Apply each to every query that reads a table named with it, unless the "
    "asker explicitly asks for the rows that it removes. They are settled, and no assumptions:"
)
_MOST_TABLES = 20


async def instructions_and_rules(services: Services) -> str:
    """The workspace's instructions and rules, which are the same for every question."""
    instructions, rules = services.workspace.instructions.strip(), await services.team_rules.bound()
    parts = [f"The team's instructions:\n{instructions}"] if instructions else []
    if rules:
        parts.append("\n".join([_RULES, *(f"- {rule_instruction(rule)}" for rule in rules)]))
    return "\n\n".join(parts)


def rule_instruction(rule: BoundRule) -> str:
    """A rule as a model is told it."""
    catalogue = rule.kept.catalogue
    condition = write(rule.condition, catalogue.dialect)
    said = [
        f"Keep only rows of {table_name(rule.table, catalogue)} where {condition} ({rule.why})."
    ]
    if links := [
        f"{column_name(table, own, catalogue)} = {column_name(owner.table, target, catalogue)}"
        for table in rule.belonging[:_MOST_TABLES]
        for owner in rule.owners[place(table)]
        for own, target in zip(owner.key.columns, owner.key.target_columns, strict=True)
    ]:
        said.append(f"Also leave out the rows that belong to the others, by: {'; '.join(links)}.")
    if rule.still_count:
        names = ", ".join(name for _, name in sorted(rule.still_count))
        said.append(f"Do not apply it to figures about {names}, all of whose rows still count.")
    return " ".join(said)
