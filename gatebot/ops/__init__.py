"""Looking after the bot: doctor, systemd, backups."""
