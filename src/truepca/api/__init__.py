"""The public functions and result classes. They only delegate."""
