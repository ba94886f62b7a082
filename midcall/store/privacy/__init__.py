"""Taking personal data out of the database: by age, and on request."""
