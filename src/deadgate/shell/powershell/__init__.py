"""PowerShell, as far as exit statuses go."""
