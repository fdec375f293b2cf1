// Markers of two cohorts that share at least half of the smaller one's signed genes.
MATCH (a:Markergraph:Marker)-[x:CONTAINS|EXTENDS_TO {in_activity: true}]->(gene:Gene),
      (gene)<-[y:CONTAINS|EXTENDS_TO {in_activity: true}]-(b:Markergraph:Marker)
WHERE a.cohort < b.cohort AND x.sign = y.sign
WITH a, b, gene ORDER BY gene.symbol
WITH a, b, collect(gene.symbol) AS shared
WHERE 2 * size(shared) >= a.whole_size OR 2 * size(shared) >= b.whole_size
RETURN a.name AS marker, b.name AS other, a.title AS title, shared
ORDER BY size(shared) DESC, marker, other
