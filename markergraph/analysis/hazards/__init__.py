"""Cox models, Kaplan-Meier curves and concordance, for markers and subtypes alike."""
