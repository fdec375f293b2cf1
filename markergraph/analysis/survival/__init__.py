"""Log-rank tests, Kaplan-Meier curves and Cox models for subtypes, modules and markers."""

from markergraph.analysis.survival.prognosis import analyse_survival

__all__ = ["analyse_survival"]
