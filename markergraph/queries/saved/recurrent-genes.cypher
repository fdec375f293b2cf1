// The genes that are in the most markers.
MATCH (marker:Markergraph:Marker)-[member:CONTAINS|EXTENDS_TO {in_activity: true}]->(gene:Gene)
RETURN gene.symbol AS gene, member.sign AS sign, count(marker) AS markers,
       count(DISTINCT marker.cohort) AS cohorts
ORDER BY cohorts DESC, markers DESC, gene, sign LIMIT 25
