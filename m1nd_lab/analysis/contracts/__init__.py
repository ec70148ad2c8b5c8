"""What ties repositories together without an import: routes, tools, services and settings."""
