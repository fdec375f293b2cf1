// Markers that hold a gene.
MATCH (run:Markergraph:Run)-[:FOUND]->(marker:Marker),
      (marker)-[member:CONTAINS|EXTENDS_TO {in_activity: true}]->(:Gene {symbol: $gene})
WITH marker, member ORDER BY run.name, marker.ranking, marker.rank
RETURN marker.name AS marker, member.sign AS sign, marker.title AS title, marker.genes AS genes,
       marker.q AS q
