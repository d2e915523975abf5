"""Reading, scoring, summarising and evaluating policies, with no Django, Celery or database."""
