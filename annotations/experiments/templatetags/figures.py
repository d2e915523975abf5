from django import template

from summarizers.evaluation.tables import spell_p

register = template.Library()
register.filter("p_value", spell_p)


@register.filter
def name_and_options(system: str) -> list[str]:
    return system.split(":", 1)
