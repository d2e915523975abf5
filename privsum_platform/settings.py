"""One set of settings. The environment variables that it reads are listed in docs/running.md."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from privsum_platform.home import DATABASE_FILE, home, secret_key
from summarizers.errors import BadInput

PACKAGE = Path(__file__).parent
PRIVSUM_HOME = home()
os.environ.setdefault("PRIVSUM_CACHE", str(PRIVSUM_HOME / "cache"))  # The library, which has no settings, reads it.

SECRET_KEY = os.environ.get("PRIVSUM_SECRET_KEY") or secret_key(PRIVSUM_HOME)
DEBUG = os.environ.get("PRIVSUM_DEBUG") == "1"
PRIVSUM_URL = urlsplit(os.environ.get("PRIVSUM_URL", ""))
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("PRIVSUM_ALLOWED_HOSTS", "").replace(",", " ").split(),
    *filter(None, [PRIVSUM_URL.hostname]),
]
if PRIVSUM_URL.scheme == "https":
    CSRF_TRUSTED_ORIGINS = [f"https://{PRIVSUM_URL.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Joining browsers' preload list is for the domain's owner to decide.

DATABASES = {"default": dj_database_url.parse(os.environ.get("DATABASE_URL") or "sqlite://:memory:")}
# Connections are kept, and checked so that no request fails on one from before the database restarted.
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if not os.environ.get("DATABASE_URL"):
    DATABASES["default"]["NAME"] = str(PRIVSUM_HOME / DATABASE_FILE)
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a reader fails if it must wait to write. One that starts as a writer waits.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
PRIVSUM_REMOTE_WORKERS = bool(os.environ.get("CELERY_BROKER_URL"))
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{PRIVSUM_HOME / 'broker.sqlite3'}"

INSTALLED_APPS = [
    "annotations.portal",
    "annotations.exports",
    "annotations.operations",
    "annotations.trends",
    "annotations.studies",
    "annotations.experiments",
    "annotations.workbench",
    "annotations.writing",
    "annotations.inference",
    "annotations.own_cases",
    "annotations.articles",
    "annotations.watching",
    "annotations.datasets",
    "annotations.labels",
    "annotations.corpus",
    "annotations.rest",
    "annotations.jobs",
    "annotations.accounts",
    "axes",
    "django_htmx",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "privsum_platform.middleware.ContentSecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotations.accounts.access.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotations.accounts.repeats.RepeatsMiddleware",
    "annotations.operations.audit.AuditMiddleware",
    "privsum_platform.middleware.BadInputMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "privsum_platform.urls"
WSGI_APPLICATION = "privsum_platform.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
AUTHENTICATION_BACKENDS = ["annotations.accounts.backends.ThrottledBackend"]
# By name and address together, so that a stranger cannot lock someone else out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "portal:home"
LOGOUT_REDIRECT_URL = LOGIN_URL

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True  # Served from the package as installed, with nothing to collect.
MEDIA_ROOT = PRIVSUM_HOME / "files"
if bucket := os.environ.get("PRIVSUM_S3_BUCKET"):  # boto3 reads its own AWS_ variables.
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": bucket}},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
# A pasted policy is a form field, which must be able to reach the limit on documents and be told so.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 500
FILE_UPLOAD_TEMP_DIR = PRIVSUM_HOME  # Beside the stored files, so that keeping a large upload only renames it.

try:
    PRIVSUM_TRAINING_SENTENCES = int(os.environ.get("PRIVSUM_TRAINING_SENTENCES") or 500_000)
except ValueError:
    PRIVSUM_TRAINING_SENTENCES = 0
if PRIVSUM_TRAINING_SENTENCES < 1:
    raise BadInput("PRIVSUM_TRAINING_SENTENCES is the most sentences that a model learns from, such as 500000.")

# Neither library is an installed app, so a command that serves no request never loads them.
try:
    PRIVSUM_API_RATE = max(0, int(os.environ.get("PRIVSUM_API_RATE") or 1200))
except ValueError:
    raise BadInput("PRIVSUM_API_RATE is a whole number of requests a minute, or 0 for no limit.") from None
REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "annotations.rest.schema.AutoSchema",
    "EXCEPTION_HANDLER": "annotations.rest.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "PrivSum",
    "VERSION": "1",
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATION_PARAMETERS": False,
    "AUTHENTICATION_WHITELIST": ["annotations.rest.access.TokenAuthentication"],
}

TIME_ZONE = "UTC"
USE_I18N = False

JSON_LOGS = os.environ.get("PRIVSUM_LOGS") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json" if JSON_LOGS else "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "privsum": {"level": "INFO" if JSON_LOGS else "WARNING"},
        **{name: {"level": "ERROR"} for name in ("axes", "django", "waitress.queue")},
    },
}
