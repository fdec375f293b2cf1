// What a double-click in Neo4j Browser adds to a node: no bookkeeping, and the best of each kind.
// Browser has matched each `path` from the node `a` to a neighbour `o` that is not yet drawn.
WITH a, o, path, relationships(path)[0] AS link
WITH a, o, path, link, type(link) AS type, link.owner IS NOT NULL AND o:Markergraph AS ours
WHERE NOT (ours AND (
  type IN ['MEASURED_IN', 'LABELLED', 'HAS_TABLE'] OR o:Classifier OR o:Contrast AND NOT a:Sample
  OR o:Run AND NOT a:Run
))
// One arrow to each neighbour is enough, and SUPPORTED_BY says the most.
WITH a, o, ours, path ORDER BY type DESC
WITH a, o, ours, head(collect(path)) AS path
WITH a, o, ours, path, relationships(path)[0] AS link
WITH path, CASE WHEN NOT ours THEN 'theirs' WHEN o:Marker THEN 'Marker' ELSE type(link) END AS kind,
  CASE
    WHEN NOT ours OR o:Sample OR o:Gene AND NOT a:Gene THEN 1000
    WHEN o:GoTerm OR o:Module AND a:Gene THEN 5
    WHEN a:Run OR a:View THEN 25
    ELSE 10
  END AS most
ORDER BY o:Significant DESC, o.ranking <> 'complex', o.rank, link.score DESC, link.p, o.p,
  link.discovery DESC, link.feature DESC,
  // A gene's processes and complexes come before its functions, and narrow terms first.
  o.namespace = 'molecular_function', link.evidence = 'IEA',
  CASE WHEN o:GoTerm THEN COUNT { (o)<-[:ANNOTATED_TO]-() } END, o.name, o.symbol
WITH kind, most, collect(path) AS paths
ORDER BY most
UNWIND paths[..most] AS path
WITH collect(path) AS paths
UNWIND paths AS path
RETURN path, size(paths) AS allNeighboursCount
