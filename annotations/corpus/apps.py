from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class CorpusConfig(AppConfig):
    name = "annotations.corpus"

    def ready(self) -> None:
        from annotations.corpus import trigram_index

        pre_migrate.connect(trigram_index.before_migrating, sender=self)
        post_migrate.connect(trigram_index.after_migrating, sender=self)
