from django.apps import AppConfig


class InferenceConfig(AppConfig):
    name = "annotations.inference"

    def ready(self) -> None:
        from annotations.inference.queries import find_encoder
        from summarizers.encoders.stored import FINDERS

        FINDERS.append(find_encoder)
