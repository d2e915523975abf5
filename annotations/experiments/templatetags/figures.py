from django import template

from summarizers.evaluation.tables import spell_p

register = template.Library()
register.filter("p_value", spell_p)
