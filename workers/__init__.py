"""What runs jobs: the Celery worker, and one handler for each kind of job."""
