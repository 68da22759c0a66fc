"""Store grading results, and export the CSV, the feedback pages and the class report."""
