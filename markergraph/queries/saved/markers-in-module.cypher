// Markers with at least half of their genes inside a GO module.
MATCH (module:Markergraph:Module)-[:CONTAINS]->(gene:Gene),
      (gene)<-[:CONTAINS|EXTENDS_TO {in_activity: true}]-(marker:Markergraph:Marker)
WHERE $module IN [module.name, module.local_name]
WITH module, marker, count(gene) AS inside WHERE 2 * inside >= marker.whole_size
RETURN module.name AS module, marker.name AS marker, inside, marker.genes AS genes
ORDER BY inside DESC, module, marker
