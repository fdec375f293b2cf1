// Whether a marker holds in each validation cohort.
MATCH (marker:Markergraph:Marker)-[test:TESTED_IN]->(cohort:Cohort)
WHERE $marker IN [marker.name, marker.local_name]
RETURN DISTINCT marker.name AS marker, cohort.name AS cohort, test.genes_measured AS genes_measured,
       test.effect AS effect, test.auc AS auc, test.p AS p, test.holds AS holds,
       test.found_again AS found_again, test.concordance AS concordance,
       test.hazard_ratio AS hazard_ratio
ORDER BY marker, cohort
