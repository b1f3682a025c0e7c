"""Workers: the Celery app and the embedded pool."""
