// Markers that are altered in a patient or a sample.
MATCH (marker:Markergraph:Marker)-[:SUPPORTED_BY|ACTIVE_IN|ALTERED_IN]->(sample:Markergraph:Sample)
WHERE $patient IN [sample.name, sample.patient]
RETURN DISTINCT marker.name AS marker, sample.name AS sample, marker.title AS title,
       marker.genes AS genes, marker.q AS q
ORDER BY q, marker
