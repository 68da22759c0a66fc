"""The layouts of LMS downloads, one module a system. `detect_layout` chooses among them."""
