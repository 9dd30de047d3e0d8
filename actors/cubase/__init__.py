"""The bridge to Cubase's transport."""
