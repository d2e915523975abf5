"""Running a site: its workers, its people, the audit log, deleting, and backups."""
