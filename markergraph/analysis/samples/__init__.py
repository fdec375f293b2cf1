"""Who is who: patients, groups, outcomes, covariates, and the samples that two cohorts share."""
