"""Django's admin is for repair. Roles and deleting have rules, which the People page keeps."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from annotations.accounts.models import User


@admin.register(User)
class Repair(UserAdmin):
    readonly_fields = ("is_active", "is_staff", "is_superuser")

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False
