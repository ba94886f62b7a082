"""What Google Calendar and Google Sheets share."""
