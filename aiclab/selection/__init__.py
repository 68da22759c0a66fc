"""Model selection: `compare`, `dredge` (all subsets) and `step` (stepwise search)."""
