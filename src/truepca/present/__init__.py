"""Results as people see them: screens, notebook cells, JSON, frames, figures and reports."""
