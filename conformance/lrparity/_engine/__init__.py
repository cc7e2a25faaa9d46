"""Plans a selection of cases, and executes the plan. It knows no framework by name."""
