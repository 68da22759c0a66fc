"""The explorer: `payload` precomputes every model, and explorer.js renders the selected one."""
