from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """Everyone can add and read policies. Staff are admins, who also import, train, evaluate and run projects."""
