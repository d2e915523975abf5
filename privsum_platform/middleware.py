"""Where bad input that no form caught becomes a message."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from summarizers.errors import BadInput


class BadInputMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, BadInput):
            return render(request, "400.html", {"problem": exception}, status=400)
        return None
