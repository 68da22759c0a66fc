"""The Snotel example, which the tasks of several lessons use."""

import pandas as pd

import aiclab


def load_snotel_sites() -> pd.DataFrame:
    """Load the 23 sites that the lessons analyse, without the two influential ones."""
    # The stand-in gives the same log-likelihoods as the real sites, and needs no download.
    sites = aiclab.load("snotel_standin")
    return sites.drop(sites.index[[8, 21]])


def rank_snotel_models() -> aiclab.Ranking:
    return aiclab.dredge("Snow.Depth ~ Elevation + Min.Temp + Max.Temp", load_snotel_sites())
