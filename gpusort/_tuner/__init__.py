"""The tuner, which searches for the settings that suit a device."""
