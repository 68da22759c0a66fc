"""The words and phrases that the prose checker matches, in the notation of `phrases`."""
