"""`aiclab gradescope`: `bundle` writes the zip, and `runner` grades inside its container."""
