"""The style catalogue, profiles and presets."""
