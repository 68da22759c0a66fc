"""The course's delivery: assignment imports, working copies, slides and the site."""
