"""Answers by approximation and simulation, for posteriors that have no closed form."""

from bayesnotes._numerics.bell import Bell
from bayesnotes.approximate.bridge import bridge_sampling
from bayesnotes.approximate.estimates import Estimate, Evidence, monte_carlo
from bayesnotes.approximate.fisher import fisher_information, jeffreys_prior
from bayesnotes.approximate.importance import ImportanceSample, importance_sampling
from bayesnotes.approximate.laplace_fit import LaplaceFit, laplace
from bayesnotes.approximate.predictive_checks import PredictiveCheck, predictive_check
from bayesnotes.approximate.smc import SMCResult, tempered_smc

__all__ = [
    "Bell",
    "Estimate",
    "Evidence",
    "ImportanceSample",
    "LaplaceFit",
    "PredictiveCheck",
    "SMCResult",
    "bridge_sampling",
    "fisher_information",
    "importance_sampling",
    "jeffreys_prior",
    "laplace",
    "monte_carlo",
    "predictive_check",
    "tempered_smc",
]
