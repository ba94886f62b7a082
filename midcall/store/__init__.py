"""All SQL. `schema.sql` describes the tables."""
