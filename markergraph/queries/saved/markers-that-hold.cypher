// Markers that hold in a validation cohort, complexes first.
MATCH (marker:Markergraph:Marker)-[test:TESTED_IN]->(cohort:Cohort)
WITH marker, test, cohort ORDER BY cohort.name
WITH marker AS found, count(DISTINCT cohort) AS cohorts,
     collect(DISTINCT CASE WHEN test.holds THEN cohort.name END) AS holds_in
WHERE holds_in <> []
RETURN found.name AS marker, found.title AS title, found.direction AS direction, found.q AS q,
       cohorts, holds_in
ORDER BY found.ranking <> 'complex', size(holds_in) DESC, found.rank, marker
