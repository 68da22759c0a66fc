"""From a formula and a DataFrame to a validated response and design matrix."""
